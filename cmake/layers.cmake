# What may include what. The build makes a library of each block, and check_layers.cmake holds the sources to this table.
#
#   FOLDERS  A file may include the headers of its own folder, and of the folders listed before it.
#   SHARED   Headers that every folder of the block may include.
#   USES     The blocks that it may include, with all that they use. They are listed before it.
#   PUBLIC   The only headers, or folders, that other blocks may include. Without it, all are public.
function(layer block)
  cmake_parse_arguments(PARSE_ARGV 1 its "" "IN" "FOLDERS;SHARED;USES;PUBLIC")
  foreach(list FOLDERS SHARED PUBLIC)
    list(TRANSFORM its_${list} PREPEND ${its_IN}/)
  endforeach()
  list(TRANSFORM its_FOLDERS REPLACE "/\\.$" "")
  set(reach ${its_USES})
  foreach(used ${its_USES})
    list(APPEND reach ${blocks_reached_by_${used}})
  endforeach()
  set(blocks ${blocks} ${block} PARENT_SCOPE)
  set(folders_of_${block} ${its_FOLDERS} PARENT_SCOPE)
  set(shared_in_${block} ${its_SHARED} PARENT_SCOPE)
  set(public_of_${block} ${its_PUBLIC} PARENT_SCOPE)
  set(blocks_below_${block} ${its_USES} PARENT_SCOPE)
  set(blocks_reached_by_${block} ${reach} PARENT_SCOPE)
endfunction()

layer(sim IN sim
      FOLDERS kernel util bandwidth queueing
      PUBLIC kernel util bandwidth/bandwidth.h queueing)
layer(scenario IN models/scenario USES sim
      FOLDERS yaml schema compose timeseries lifecycle sections .
      SHARED scenario.h settings.h lifecycle_spec.h expect_line.h
      PUBLIC scenario.h settings.h expect_line.h junction.h lifecycle_spec.h lifecycle/draft.h yaml/tree.h schema/input.h timeseries/recording.h)
layer(record IN models/record USES sim
      FOLDERS .)
layer(cluster IN models/cluster USES scenario record
      FOLDERS state fast load lifecycle events probes procedure .
      SHARED cluster.h actions.h policy.h mutable.h observers.h witness.h watch.h node_spec.h
      PUBLIC cluster.h actions.h policy.h transfer_model.h explanation.h advisor.h wiring.h run.h witness.h watch.h node_spec.h procedure
             events/forcing.h)
layer(elasticsearch IN models/elasticsearch USES cluster
      FOLDERS settings routing info deciders allocator remote master lifecycle fast/weights fast/desired fast extension requests advice .
      SHARED extension.h ops.h
      PUBLIC system.h extension.h)
layer(pd IN models/pd USES cluster
      FOLDERS config core tikv placement statistics filter operator checker schedulers fast/hot fast coordinator requests advice .
      SHARED extension.h
      PUBLIC system.h extension.h)
# Any folder with a system.h is a system. It needs no row of its own until it has subfolders.
file(GLOB systems RELATIVE ${CMAKE_SOURCE_DIR}/models ${CMAKE_SOURCE_DIR}/models/*/system.h)
list(TRANSFORM systems REPLACE /system.h "")
foreach(system ${systems})
  if(NOT system IN_LIST blocks)
    layer(${system} IN models/${system} USES cluster FOLDERS . PUBLIC system.h)
  endif()
endforeach()
layer(plugin IN models/plugin USES elasticsearch
      FOLDERS .)
layer(models IN models USES plugin ${systems}
      FOLDERS .)
layer(upstream IN models/upstream USES models
      FOLDERS elasticsearch pd .
      SHARED worker.h bridge.h child.h setting_texts.h
      PUBLIC upstream.h)
layer(import IN models/import USES models
      FOLDERS table source elasticsearch elasticsearch/inference elasticsearch/lifecycle pd pd/deployment pd/scheduling .
      SHARED imported_cluster.h reader.h groups.h trial.h setting_fate.h unmodelled.h yaml_text.h recoveries.h source/dump.h)
layer(results IN analysis USES models
      FOLDERS metrics store)
layer(calibrate IN analysis/calibrate USES import
      FOLDERS .
      PUBLIC calibration.h result.h)
layer(explain IN analysis/explain USES results
      FOLDERS .)
layer(runbook IN analysis/runbook USES results
      FOLDERS .
      PUBLIC runbook.h)
layer(studies IN analysis/studies USES results upstream
      FOLDERS statistics runner present rare . tune
      SHARED study.h)
layer(audit IN analysis/audit USES studies
      FOLDERS .)
layer(report IN analysis/report USES audit
      FOLDERS charts render page .
      SHARED report.h text.h templates.h)
layer(advise IN analysis/advise USES report runbook
      FOLDERS offers moves . present
      SHARED remedy.h goal.h)
layer(api IN api USES calibrate explain advise
      FOLDERS call commands .)
# The program reaches all else through include/shardsim/shardsim.h.
layer(cli IN cli USES sim
      FOLDERS .)

# These declare the interfaces of the library and the plug-ins, and those of the modules that are loaded on demand.
set(folders_outside_blocks include/shardsim models/import/modules analysis/studies/mpi)
