# Compiles the text of each Java source into the bridge's library, as the table that java.h declares.
file(GLOB_RECURSE java_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR}/java ${CMAKE_CURRENT_LIST_DIR}/java/*.java)
embed_table(upstream models/upstream/elasticsearch/java.h JavaSource java_sources ${CMAKE_CURRENT_LIST_DIR}/java ${java_files})
