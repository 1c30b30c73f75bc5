package main

import (
	"context"
	"math/rand"
	"slices"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/pingcap/kvproto/pkg/metapb"
	"github.com/pingcap/kvproto/pkg/pdpb"
	"github.com/tikv/pd/pkg/core"
	"github.com/tikv/pd/pkg/mock/mockcluster"
	"github.com/tikv/pd/pkg/mock/mockconfig"
	"github.com/tikv/pd/pkg/schedule"
	"github.com/tikv/pd/pkg/schedule/config"
	"github.com/tikv/pd/pkg/schedule/hbstream"
	"github.com/tikv/pd/pkg/schedule/operator"
	"github.com/tikv/pd/pkg/statistics"
	"github.com/tikv/pd/pkg/statistics/utils"
)

// Patrols that find nothing would take nearly all of a run's CPU, so idle checkers patrol only this often.
const idlePatrol = 2 * time.Second

// One run: PD's in-memory cluster, and its coordinator.
type world struct {
	*mockcluster.Cluster
	coordinator *schedule.Coordinator
	streams     *hbstream.HeartbeatStreams
	ctx         context.Context
	cancel      context.CancelFunc
	start       time.Time
	sent        chan message
	checkedAt   atomic.Int64 // when the setup last changed, or a checker's operator gave a command

	setup      setup
	schedulers map[string]string // the configuration that each runs with
	order      []place
	regions    map[uint64]*region
	version    uint64
}

type message struct {
	at int64
	*pdpb.RegionHeartbeatResponse
}

func newWorld(seed int64) *world {
	// PD seeds some of its generators from the clock.
	rand.Seed(seed)
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + time.Duration(rand.Intn(1e6)))))
	ctx, cancel := context.WithCancel(context.Background())
	options := mockconfig.NewTestOptions()
	options.GetScheduleConfig().Schedulers = nil
	w := &world{Cluster: mockcluster.NewCluster(ctx, options), ctx: ctx, cancel: cancel, start: time.Now(),
		sent: make(chan message), schedulers: map[string]string{}, regions: map[uint64]*region{}}
	w.streams = hbstream.NewHeartbeatStreams(ctx, 1, "", w)
	return w
}

func (w *world) stop() {
	w.cancel()
	w.collect(nil)
}

func (w *world) now() int64 {
	return int64(time.Since(w.start))
}

// Send makes the world every store's heartbeat stream.
func (w *world) Send(sent core.RegionHeartbeatResponse) error {
	if response := sent.(*pdpb.RegionHeartbeatResponse); response.RegionId != 0 {
		w.sent <- message{w.now(), response}
	}
	return nil
}

// RegionReadStats counts reads by store heartbeats, as the server does and the in-memory cluster does not.
func (w *world) RegionReadStats() map[uint64][]*statistics.HotPeerStat {
	reports := utils.RegionHeartBeatReportInterval / utils.StoreHeartBeatReportInterval
	return w.HotCache.RegionStats(utils.Read, w.GetHotRegionCacheHitsThreshold()*reports)
}

type pacedConfig struct {
	config.CheckerConfigProvider
	w *world
}

func (w *world) GetCheckerConfig() config.CheckerConfigProvider {
	return pacedConfig{w.PersistOptions, w}
}

func (c pacedConfig) GetPatrolRegionInterval() time.Duration {
	interval := c.CheckerConfigProvider.GetPatrolRegionInterval()
	if c.w.now()-c.w.checkedAt.Load() <= int64(idlePatrol) || len(c.w.coordinator.GetWaitingRegions()) > 0 ||
		slices.ContainsFunc(c.w.GetStores(), c.w.isAboutToBeDown) {
		return interval
	}
	return max(interval, idlePatrol)
}

func (w *world) isAboutToBeDown(store *core.StoreInfo) bool {
	return (store.DownTime() - w.GetMaxStoreDownTime()).Abs() <= idlePatrol
}

// Lets PD finish all that it does at this instant.
func (w *world) collect(commands []command) []command {
	for {
		synctest.Wait()
		select {
		case m := <-w.sent:
			commands = append(commands, w.translate(m))
		default:
			return commands
		}
	}
}

// Stops early at a command.
func (w *world) advance(until int64) []command {
	timer := time.NewTimer(time.Duration(until - w.now()))
	defer timer.Stop()
	select {
	case m := <-w.sent:
		return w.collect([]command{w.translate(m)})
	case <-timer.C:
		return w.collect(nil)
	}
}

func (w *world) move(id, from, to uint64) string {
	known := w.GetRegion(id)
	if known == nil {
		return "the region has not reported"
	}
	op, err := operator.CreateMovePeerOperator("admin-move-peer", w, known, operator.OpAdmin, from,
		&metapb.Peer{StoreId: to})
	if err != nil {
		return err.Error()
	}
	if !w.coordinator.GetOperatorController().AddOperator(op) {
		return "PD did not admit the operator"
	}
	return ""
}

func (w *world) takeReports(r *request) {
	if r.Setup != nil {
		w.configure(r.Setup)
		w.checkedAt.Store(w.now())
	}
	if r.Order != nil {
		w.reorder(r.Order)
	}
	if r.Setup != nil || r.Order != nil {
		w.setRules()
	}
	for i := range r.Regions {
		w.regionHeartbeat(&r.Regions[i])
	}
	for i := range r.Stores {
		w.storeHeartbeat(&r.Stores[i])
	}
	if r.Seed != nil {
		w.coordinator.GetPrepareChecker().SetPrepared()
		w.coordinator.Run()
	}
	if r.Setup != nil {
		w.runSchedulers()
	}
}

func (w *world) exchange(r *request) answer {
	var a answer
	for w.now() < r.Now {
		a.Commands = append(a.Commands, w.advance(r.Now)...)
	}
	w.takeReports(r)
	if r.Move != nil {
		a.Refusal = w.move(r.Move.Region, r.Move.From, r.Move.To)
	}
	a.Commands = w.collect(a.Commands)
	if len(a.Commands) == 0 {
		a.Commands = w.advance(r.Until)
	}
	operators := w.coordinator.GetOperatorController()
	a.Operators = len(operators.GetOperators())
	a.Repairs = int(operators.OperatorCount(operator.OpReplica))
	return a
}
