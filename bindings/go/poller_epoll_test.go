//go:build linux && !chnative_no_epoll

package chnative_test

import (
	"runtime/pprof"
	"sync"
	"testing"
	"time"
)

func TestWaitingQueriesHoldNoThreads(t *testing.T) {
	const queries = 40
	threads := pprof.Lookup("threadcreate")
	before := threads.Count()
	var group sync.WaitGroup
	for range queries {
		conn := connect(t)
		group.Add(1)
		go func() {
			defer group.Done()
			must(conn.Exec(ctx, "SELECT sleep(2)"))
		}()
		// One at a time, so that calls that merely overlap start no threads either.
		time.Sleep(20 * time.Millisecond)
	}
	group.Wait()
	if started := threads.Count() - before; started > queries/2 {
		t.Errorf("%d waiting queries started %d threads", queries, started)
	}
}
