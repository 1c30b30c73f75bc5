package main

import (
	"math/rand"
	"slices"

	"github.com/pingcap/kvproto/pkg/eraftpb"
	"github.com/pingcap/kvproto/pkg/metapb"
	"github.com/pingcap/kvproto/pkg/pdpb"
	"github.com/tikv/pd/pkg/schedule/operator"
)

// A heartbeat response, as the steps that shardsim's TiKV knows.
type command struct {
	At     int64  `json:"at"`
	Region uint64 `json:"region"`
	Reason string `json:"reason"`
	Steps  []step `json:"steps"`
}

type step struct {
	Kind    string `json:"kind"`
	Target  uint64 `json:"target"`  // a store; for a merge, a region
	Leaving uint64 `json:"leaving"` // the store whose peer an added one replaces
}

// shardsim's TiKV promotes on entering a joint state, and demotes on leaving it. PD is shown the roles between.
type jointChange struct {
	incoming, demoting []uint64
	entered, leaving   bool
}

func (j *jointChange) follow(peers []peerReport) {
	promoted, demoted := true, true
	for _, peer := range peers {
		promoted = promoted && !(peer.Learner && slices.Contains(j.incoming, peer.Store))
		demoted = demoted && (peer.Learner || !slices.Contains(j.demoting, peer.Store))
	}
	j.entered = promoted
	if j.leaving && demoted {
		*j = jointChange{}
	}
}

func (j *jointChange) role(peer peerReport) metapb.PeerRole {
	switch {
	case peer.Learner:
		return metapb.PeerRole_Learner
	case j.entered && slices.Contains(j.incoming, peer.Store):
		return metapb.PeerRole_IncomingVoter
	case j.entered && slices.Contains(j.demoting, peer.Store):
		return metapb.PeerRole_DemotingVoter
	}
	return metapb.PeerRole_Voter
}

// The operator's nth added peer replaces its nth removed one.
func replacedBy(op *operator.Operator, store uint64) uint64 {
	var added, removed []uint64
	for i := 0; op != nil && i < op.Len(); i++ {
		switch s := op.Step(i).(type) {
		case operator.AddLearner:
			added = append(added, s.ToStore)
		case operator.RemovePeer:
			removed = append(removed, s.FromStore)
		}
	}
	if nth := slices.Index(added, store); nth >= 0 && nth < len(removed) {
		return removed[nth]
	}
	return 0
}

func (r *region) simpleChange(change *pdpb.ChangePeer, op *operator.Operator) step {
	store := change.Peer.StoreId
	switch {
	case change.ChangeType == eraftpb.ConfChangeType_RemoveNode:
		return step{Kind: "remove", Target: store}
	case change.ChangeType == eraftpb.ConfChangeType_AddNode:
		return step{Kind: "promote", Target: store}
	case slices.ContainsFunc(r.peers, func(peer *metapb.Peer) bool { return peer.StoreId == store }):
		return step{Kind: "demote", Target: store}
	}
	r.peerIDs[store] = change.Peer.Id
	return step{Kind: "add", Target: store, Leaving: replacedBy(op, store)}
}

// As in TiKV, several changes enter a joint state, and none leaves it.
func (r *region) change(changes []*pdpb.ChangePeer, op *operator.Operator) (steps []step) {
	switch len(changes) {
	case 0:
		r.joint.leaving = true
		for _, store := range r.joint.demoting {
			steps = append(steps, step{Kind: "demote", Target: store})
		}
	case 1:
		steps = append(steps, r.simpleChange(changes[0], op))
	default:
		r.joint = jointChange{}
		for _, change := range changes {
			if s := r.simpleChange(change, op); s.Kind == "promote" {
				r.joint.incoming = append(r.joint.incoming, s.Target)
				steps = append(steps, s)
			} else {
				r.joint.demoting = append(r.joint.demoting, s.Target)
			}
		}
	}
	return steps
}

func (w *world) translate(m message) command {
	c := command{At: m.at, Region: m.RegionId}
	op := w.coordinator.GetOperatorController().GetOperator(m.RegionId)
	if op != nil {
		c.Reason = op.Desc()
		if op.Kind()&(operator.OpReplica|operator.OpMerge) != 0 {
			w.checkedAt.Store(m.at)
		}
	}
	r := w.regions[m.RegionId]
	switch {
	case r == nil || m.RegionEpoch.GetConfVer() != r.confVersion:
		// TiKV ignores a command for an old epoch.
	case m.ChangePeer != nil:
		c.Steps = r.change([]*pdpb.ChangePeer{m.ChangePeer}, op)
	case m.ChangePeerV2 != nil:
		c.Steps = r.change(m.ChangePeerV2.Changes, op)
	case m.TransferLeader != nil:
		peer := m.TransferLeader.Peer
		if choices := m.TransferLeader.Peers; len(choices) > 0 {
			peer = choices[rand.Intn(len(choices))]
		}
		c.Steps = []step{{Kind: "transfer", Target: peer.StoreId}}
	case m.Merge != nil:
		r.mergesInto = m.Merge.Target.Id
		c.Steps = []step{{Kind: "merge", Target: r.mergesInto}}
	}
	return c
}
