package proc

import (
	"os"
	"time"
)

// A process is one entry of the system's table.
type process struct{ id, parent int }

// descendants returns the ids of the caller's children, their children and so on.
func descendants(table []process) (ids []int) {
	children := map[int][]int{}
	for _, p := range table {
		children[p.parent] = append(children[p.parent], p.id)
	}
	for queue := []int{os.Getpid()}; len(queue) > 0; queue = queue[1:] {
		ids = append(ids, children[queue[0]]...)
		queue = append(queue, children[queue[0]]...)
		delete(children, queue[0])
	}
	return ids
}

// watchMemory returns a channel that is closed when the caller's descendants hold more than limit bytes, which
// with a limit of 0 is never. A limit on address space would not do: the JVM and V8 reserve far more than they use.
func watchMemory(limit int64) <-chan struct{} {
	if limit == 0 {
		return nil
	}
	past := make(chan struct{})
	go func() {
		for range time.Tick(memoryInterval) {
			if heldByDescendants() > limit {
				close(past)
				return
			}
		}
	}()
	return past
}
