// The bridge to PD's scheduling packages. It answers each line of JSON on its standard input with one on its standard
// output, and opens no socket.
//
//go:debug randseednop=0
package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"testing/synctest"

	"github.com/pingcap/log"
	"github.com/tikv/pd/pkg/schedule/schedulers"
)

// Times are nanoseconds of the run. Ids are shardsim's plus one, as 0 means none to PD.
type request struct {
	Seed       *int64 // begins a run
	Now, Until int64
	Setup      *setup
	Order      []place // all regions in key order, if that has changed
	Regions    []regionReport
	Stores     []storeReport
	Move       *struct{ Region, From, To uint64 }
}

type answer struct {
	Commands  []command `json:"commands"`
	Operators int       `json:"operators"`
	Repairs   int       `json:"repairs"`
	Refusal   string    `json:"refusal,omitempty"`
}

// The complaint goes to the standard error, which shardsim quotes.
func must(err error) {
	if err != nil {
		os.Stderr.WriteString(err.Error() + "\n")
		os.Exit(1)
	}
}

func serve(*testing.T) {
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	requests.DisallowUnknownFields()
	var current *world
	for {
		var r request
		err := requests.Decode(&r)
		if errors.Is(err, io.EOF) {
			os.Exit(0)
		}
		must(err)
		if r.Seed != nil {
			if current != nil {
				current.stop()
			}
			current = newWorld(*r.Seed)
		}
		must(answers.Encode(current.exchange(&r)))
	}
}

// Only a test can have synctest's virtual clock, so the program runs as one.
func main() {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	logger, properties, err := log.InitLoggerWithWriteSyncer(&log.Config{Level: "fatal"}, os.Stderr, os.Stderr)
	must(err)
	log.ReplaceGlobals(logger, properties)
	schedulers.Register()
	bridge := testing.InternalTest{Name: "bridge", F: func(t *testing.T) { synctest.Test(t, serve) }}
	testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{bridge}, nil, nil)
}
