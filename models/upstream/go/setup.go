package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing/synctest"
	"time"

	"github.com/pingcap/kvproto/pkg/metapb"
	"github.com/tikv/pd/pkg/core"
	"github.com/tikv/pd/pkg/schedule"
	"github.com/tikv/pd/pkg/schedule/config"
	"github.com/tikv/pd/pkg/schedule/placement"
	"github.com/tikv/pd/pkg/schedule/schedulers"
)

// What an operator of the cluster sets. The raw parts are in PD's own JSON.
type setup struct {
	Schedule, Replication, Coprocessor json.RawMessage
	Schedulers                         map[string]json.RawMessage // by type
	RejectLeader                       []metapb.StoreLabel
	Stores                             []storeSetup
	Tables                             []tableSetup
}

type storeSetup struct {
	ID                         uint64
	Labels                     []*metapb.StoreLabel
	State                      metapb.StoreState
	Limit, RemoveLimit         float64
	LeaderWeight, RegionWeight float64
}

type tableSetup struct {
	Own          bool // no region merges across its ends
	DeniesMerges bool
	Keyspace     string
	Rules        []placement.Rule
}

// What `store delete` sets the store's remove-peer limit to.
const unlimited = 1e8

func (w *world) configure(s *setup) {
	w.setup = *s
	scheduling, replication := w.GetScheduleConfig().Clone(), w.GetReplicationConfig().Clone()
	tikv := &config.StoreConfig{}
	must(json.Unmarshal(s.Schedule, scheduling))
	must(json.Unmarshal(s.Replication, replication))
	must(json.Unmarshal(s.Coprocessor, &tikv.Coprocessor))
	tikv.Adjust()
	for _, store := range s.Stores {
		limit := config.StoreLimitConfig{AddPeer: store.Limit, RemovePeer: store.RemoveLimit}
		if store.State == metapb.StoreState_Offline {
			limit.RemovePeer = unlimited
		}
		scheduling.StoreLimit[store.ID] = limit
	}
	w.SetScheduleConfig(scheduling)
	w.SetReplicationConfig(replication)
	w.SetStoreConfig(tikv)
	w.SetLabelPropertyConfig(nil)
	for _, label := range s.RejectLeader {
		w.PersistOptions.SetLabelProperty(config.RejectLeader, label.Key, label.Value)
	}
	for _, store := range s.Stores {
		w.putStore(store)
	}
	if w.coordinator == nil {
		w.coordinator = schedule.NewCoordinator(w.ctx, w, w.streams)
	}
}

func (w *world) putStore(s storeSetup) {
	store := w.GetStore(s.ID)
	if store == nil {
		store = core.NewStoreInfo(&metapb.Store{Id: s.ID, Version: "8.5.0"}, core.SetLastHeartbeatTS(time.Now()))
		w.streams.BindStream(s.ID, w)
	}
	w.PutStore(store.Clone(core.SetStoreLabels(s.Labels), core.SetStoreState(s.State, false),
		core.SetLeaderWeight(s.LeaderWeight), core.SetRegionWeight(s.RegionWeight)))
}

// Starts anew each scheduler whose configuration has changed. One whose configuration is null does not run.
func (w *world) runSchedulers() {
	controller := w.coordinator.GetSchedulersController()
	for _, kind := range slices.Sorted(maps.Keys(w.setup.Schedulers)) {
		wanted := w.setup.Schedulers[kind]
		if w.schedulers[kind] == string(wanted) {
			continue
		}
		w.schedulers[kind] = string(wanted)
		for _, name := range controller.GetSchedulerNames() {
			if controller.GetScheduler(name).GetType() == kind {
				must(controller.RemoveScheduler(name))
				synctest.Wait()
			}
		}
		if string(wanted) == "null" {
			continue
		}
		scheduler, err := schedulers.CreateScheduler(kind, w.coordinator.GetOperatorController(), w.GetStorage(),
			schedulers.ConfigJSONDecoder(wanted), controller.RemoveScheduler)
		must(err)
		must(controller.AddScheduler(scheduler))
	}
}

// Gives each table with rules of its own, and each stretch of other tables, its rules over its keys.
func (w *world) setRules() {
	bundle := placement.GroupBundle{ID: placement.DefaultGroupID}
	var start []byte
	for i, here := range w.order {
		table := w.setup.Tables[here.Table]
		var end []byte
		if i+1 < len(w.order) {
			next := w.order[i+1].Table
			// A rule's bound stops a merge as a region label does.
			other := w.setup.Tables[next]
			isBound := next != here.Table && (table.Own || other.Own || table.Keyspace != other.Keyspace)
			if !isBound && !table.DeniesMerges && !other.DeniesMerges {
				continue
			}
			end = w.regions[here.Region].end
		}
		for index, rule := range table.Rules {
			rule.ID, rule.Index = fmt.Sprintf("%d-%d", i, index), index
			rule.StartKeyHex, rule.EndKeyHex = hex.EncodeToString(start), hex.EncodeToString(end)
			bundle.Rules = append(bundle.Rules, &rule)
		}
		start = end
	}
	if len(bundle.Rules) > 0 {
		must(w.RuleManager.SetAllGroupBundles([]placement.GroupBundle{bundle}, true))
	}
}
