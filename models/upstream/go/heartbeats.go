package main

import (
	"slices"
	"time"

	"github.com/pingcap/kvproto/pkg/metapb"
	"github.com/pingcap/kvproto/pkg/pdpb"
	"github.com/tikv/pd/pkg/core"
	"github.com/tikv/pd/pkg/schedule/operator"
	"github.com/tikv/pd/pkg/statistics"
	"github.com/tikv/pd/pkg/statistics/utils"
)

// Bytes a second, and the bytes of one key or query.
type load struct{ Reads, Writes, Request float64 }

type regionReport struct {
	ID, Leader, Bytes uint64
	Load              load
	Peers             []peerReport
}

type peerReport struct {
	Store                  uint64
	Learner, Pending, Down bool
}

type storeReport struct {
	ID, Capacity, Available, Used, Seconds, SlowScore uint64
	Snapshots                                         uint32
	Busy                                              bool
	Loads                                             []struct {
		Region uint64
		Leads  bool
		Load   load
	}
}

// The part of a region's Raft state that PD reads and shardsim's TiKV does without.
type region struct {
	start, end             []byte
	version, confVersion   uint64
	peerIDs                map[uint64]uint64 // by store
	peers                  []*metapb.Peer
	joint                  jointChange
	mergesInto, reportedAt uint64
}

func (w *world) seconds() uint64 {
	return uint64(w.start.Unix()) + uint64(w.now()/int64(time.Second))
}

// Brings `peers` in line with the report, and counts each change in the epoch.
func (w *world) updatePeers(r *region, reports []peerReport) {
	r.joint.follow(reports)
	var peers []*metapb.Peer
	for _, report := range reports {
		if r.peerIDs[report.Store] == 0 {
			id, err := w.AllocID()
			must(err)
			r.peerIDs[report.Store] = id
		}
		peer := &metapb.Peer{Id: r.peerIDs[report.Store], StoreId: report.Store, Role: r.joint.role(report)}
		if !slices.ContainsFunc(r.peers, func(old *metapb.Peer) bool { return old.Id == peer.Id && old.Role == peer.Role }) {
			r.confVersion++
		}
		peers = append(peers, peer)
	}
	for _, old := range r.peers {
		if !slices.ContainsFunc(peers, func(peer *metapb.Peer) bool { return peer.Id == old.Id }) {
			r.confVersion++
			delete(r.peerIDs, old.StoreId)
		}
	}
	r.peers = peers
}

func (w *world) describe(report *regionReport) *core.RegionInfo {
	r := w.regions[report.ID]
	w.updatePeers(r, report.Peers)
	interval := &pdpb.TimeInterval{StartTimestamp: r.reportedAt, EndTimestamp: w.seconds()}
	seconds, l := float64(w.seconds()-r.reportedAt), report.Load
	r.reportedAt = w.seconds()
	gets, puts := uint64(l.Reads*seconds/l.Request), uint64(l.Writes*seconds/l.Request)
	heartbeat := &pdpb.RegionHeartbeatRequest{
		Region: &metapb.Region{Id: report.ID, StartKey: r.start, EndKey: r.end, Peers: r.peers,
			RegionEpoch: &metapb.RegionEpoch{Version: r.version, ConfVer: r.confVersion}},
		ApproximateSize: report.Bytes, ApproximateKeys: uint64(float64(report.Bytes) / l.Request), Interval: interval,
		BytesRead: uint64(l.Reads * seconds), KeysRead: gets, BytesWritten: uint64(l.Writes * seconds), KeysWritten: puts,
		QueryStats: &pdpb.QueryStats{Get: gets, Put: puts},
	}
	for i, peer := range r.peers {
		if peer.StoreId == report.Leader {
			heartbeat.Leader = peer
		}
		if report.Peers[i].Pending {
			heartbeat.PendingPeers = append(heartbeat.PendingPeers, peer)
		}
		if report.Peers[i].Down {
			silence := uint64(w.GetStore(peer.StoreId).DownTime().Seconds())
			heartbeat.DownPeers = append(heartbeat.DownPeers, &pdpb.PeerStats{Peer: peer, DownSeconds: silence})
		}
	}
	return core.RegionFromHeartbeat(heartbeat)
}

func (w *world) regionHeartbeat(report *regionReport) {
	info, before := w.describe(report), w.GetRegion(report.ID)
	w.HotStat.CheckWriteAsync(statistics.NewCheckExpiredItemTask(info))
	w.HotStat.CheckReadAsync(statistics.NewCheckExpiredItemTask(info))
	seconds := info.GetInterval().EndTimestamp - info.GetInterval().StartTimestamp
	for _, peer := range info.GetPeers() {
		w.HotStat.CheckWriteAsync(statistics.NewCheckPeerTask(core.NewPeerInfo(peer, info.GetWriteLoads(), seconds), info))
	}
	w.PutRegion(info)
	stores := info.GetPeers()
	if before != nil {
		stores = slices.Concat(stores, before.GetPeers())
	}
	for _, peer := range stores {
		w.BasicCluster.UpdateStoreStatus(peer.StoreId)
	}
	w.coordinator.GetOperatorController().Dispatch(info, operator.DispatchFromHeartBeat, w.coordinator.RecordOpStepWithTTL)
}

func (w *world) storeHeartbeat(report *storeReport) {
	stats := &pdpb.StoreStats{StoreId: report.ID, Capacity: report.Capacity, Available: report.Available,
		UsedSize: report.Used, IsBusy: report.Busy, SlowScore: report.SlowScore, ReceivingSnapCount: report.Snapshots,
		RegionCount: uint32(w.GetStoreRegionCount(report.ID)), QueryStats: &pdpb.QueryStats{},
		Interval: &pdpb.TimeInterval{StartTimestamp: w.seconds() - report.Seconds, EndTimestamp: w.seconds()}}
	read := map[uint64]*core.RegionInfo{}
	for _, peer := range report.Loads {
		reads, writes := peer.Load.Reads*float64(report.Seconds), peer.Load.Writes*float64(report.Seconds)
		gets, puts := reads/peer.Load.Request, writes/peer.Load.Request
		stats.BytesWritten += uint64(writes)
		stats.KeysWritten += uint64(puts)
		if !peer.Leads {
			continue
		}
		stats.BytesRead += uint64(reads)
		stats.KeysRead += uint64(gets)
		stats.QueryStats.Get += uint64(gets)
		stats.QueryStats.Put += uint64(puts)
		if info := w.GetRegion(peer.Region); reads > 0 && info != nil && info.GetStorePeer(report.ID) != nil {
			read[peer.Region] = info
			loads := make([]float64, utils.RegionStatCount)
			loads[utils.RegionReadBytes], loads[utils.RegionReadKeys], loads[utils.RegionReadQueryNum] = reads, gets, gets
			task := statistics.NewCheckPeerTask(core.NewPeerInfo(info.GetStorePeer(report.ID), loads, report.Seconds), info)
			w.HotStat.CheckReadAsync(task)
		}
	}
	w.HotStat.CheckReadAsync(statistics.NewCollectUnReportedPeerTask(report.ID, read, report.Seconds))
	w.PutStore(w.GetStore(report.ID).Clone(core.SetStoreStats(stats), core.SetLastHeartbeatTS(time.Now())))
	w.BasicCluster.UpdateStoreStatus(report.ID)
	w.HotStat.Observe(report.ID, stats)
	w.HotStat.FilterUnhealthyStore(w)
}
