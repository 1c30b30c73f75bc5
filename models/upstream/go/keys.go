package main

import (
	"bytes"
	"math/big"
)

// shardsim knows only the order of its regions, so their keys are made up here.
type place struct{ Region, Table uint64 }

// Above every key that is given out.
var lastKey = []byte{0xff}

// Returns `count` rising keys strictly between the two, which are read as fractions.
func keysBetween(low, high []byte, count int) [][]byte {
	width := max(len(low), len(high)) + 4
	number := func(key []byte) *big.Int {
		return new(big.Int).Lsh(new(big.Int).SetBytes(key), uint(8*(width-len(key))))
	}
	at, step := number(low), number(high)
	step.Sub(step, at).Div(step, big.NewInt(int64(count+1)))
	// A round step keeps the keys short.
	spare := uint(max(0, step.BitLen()-2))
	step.Rsh(step, spare).Lsh(step, spare)
	keys := make([][]byte, count)
	for i := range keys {
		keys[i] = bytes.TrimRight(at.Add(at, step).FillBytes(make([]byte, width)), "\x00")
	}
	return keys
}

func (w *world) forgetAbsent(order []place) {
	present := map[place]bool{}
	for _, p := range order {
		present[p] = true
	}
	for _, p := range w.order {
		if present[p] {
			continue
		}
		gone := w.regions[p.Region]
		if target := w.regions[gone.mergesInto]; target != nil && bytes.Equal(target.end, gone.start) {
			target.end = gone.end
			target.version = w.version
		}
		delete(w.regions, p.Region)
		w.RemoveRegionIfExist(p.Region)
	}
}

// A region keeps its end key, unless it has swallowed the next one.
func (w *world) reorder(order []place) {
	w.version++
	w.forgetAbsent(order)
	var start []byte
	var fresh [][]byte
	for i, p := range order {
		r := w.regions[p.Region]
		if r == nil {
			if len(fresh) == 0 {
				fresh = w.keysForNew(start, order[i:])
			}
			r = &region{end: fresh[0], version: w.version, peerIDs: map[uint64]uint64{}, reportedAt: w.seconds()}
			w.regions[p.Region], fresh = r, fresh[1:]
			if len(w.order) > 0 {
				w.coordinator.GetMergeChecker().RecordRegionSplit([]uint64{p.Region})
			}
		} else if !bytes.Equal(r.start, start) {
			r.version = w.version
			if bytes.Compare(start, r.start) > 0 {
				w.coordinator.GetMergeChecker().RecordRegionSplit([]uint64{p.Region})
			}
		}
		r.start, start = start, r.end
	}
	w.order = order
}

// End keys for the new regions that `rest` begins with.
func (w *world) keysForNew(start []byte, rest []place) [][]byte {
	for count, p := range rest {
		if known := w.regions[p.Region]; known != nil {
			return keysBetween(start, known.end, count)
		}
	}
	return keysBetween(start, lastKey, len(rest))
}
