package lab

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/gofrs/flock"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// An origin says whose code a run is of.
type origin struct {
	// own is the user's own commit that the code starts from, or "" if there is none.
	own string
	// change stands for the work that has been done on that, and is "" for the commit itself.
	change string
}

// An inquiry is all the runs that look into one change. They share what they download and build, and one warm checkout.
type inquiry struct {
	origin

	mu   sync.Mutex
	slot *slot
}

type inquiryKey struct{}

// Inquire returns a context for the runs that look into the commit head. own is the user's own commit below it, and if
// that is "" it is the latest that the user's branch has. The caller ends the inquiry when it has made its last run.
func (l *Lab) Inquire(ctx context.Context, own, head string) (_ context.Context, end func(), err error) {
	q := &inquiry{origin: origin{own: own}}
	if own == "" {
		if q.own, err = l.ownBelow(ctx, head); err != nil {
			return nil, nil, err
		}
	}
	if q.change, err = l.repo.Tree(ctx, head); err != nil {
		return nil, nil, err
	}
	return context.WithValue(ctx, inquiryKey{}, q), func() { q.slot.release() }, nil
}

// ownBelow returns the latest commit that HEAD and another commit share, or "" if there is none.
func (l *Lab) ownBelow(ctx context.Context, commit string) (string, error) {
	head, err := l.repo.Resolve(ctx, "HEAD")
	if head == "" || head == commit {
		return head, err
	}
	own, err := l.repo.Line(ctx, "merge-base", head, commit)
	if git.Exited(err, 1) {
		return "", nil
	}
	return own, err
}

// originOf returns the origin of a commit. Outside an inquiry, a commit that the user's branch lacks is a change of its own.
func (l *Lab) originOf(ctx context.Context, commit string) (o origin, err error) {
	if q, ok := ctx.Value(inquiryKey{}).(*inquiry); ok {
		o = q.origin
	} else if o.own, err = l.ownBelow(ctx, commit); err == nil && o.own != commit {
		o.change, err = l.repo.Tree(ctx, commit)
	}
	if o.own == commit {
		o.change = ""
	}
	return o, err
}

// A slot is the sole use of one of the clone's warm checkouts for commands.
type slot struct {
	name string
	lock *flock.Flock
}

func (s *slot) release() {
	if s != nil {
		_ = s.lock.Close() // the system releases it in any case
	}
}

// takeSlot waits for a slot, and returns the name of its checkout. An inquiry keeps its own until it ends.
func (l *Lab) takeSlot(ctx context.Context) (name string, release func(), err error) {
	q, inquiring := ctx.Value(inquiryKey{}).(*inquiry)
	if !inquiring {
		s, err := l.awaitSlot(ctx)
		if err != nil {
			return "", nil, err
		}
		return s.name, s.release, nil
	}
	q.mu.Lock()
	if q.slot == nil {
		if q.slot, err = l.awaitSlot(ctx); err != nil {
			q.mu.Unlock()
			return "", nil, err
		}
	}
	return q.slot.name, q.mu.Unlock, nil
}

func (l *Lab) awaitSlot(ctx context.Context) (*slot, error) {
	locks, names := []string{"commands"}, []string{"verify"}
	// Runs can go side by side only if they share no port, and no server that the settings open.
	if l.recipe.Support().Mechanism == sandbox.Namespaces && len(l.recipe.Hosts) == 0 {
		slots := min(max(runtime.NumCPU()/2, 2), 4)
		for n := 2; n <= slots; n++ {
			locks = append(locks, fmt.Sprint("commands", n))
			names = append(names, fmt.Sprint("verify", n))
		}
	}
	lock, i, err := l.workspaces.LockAny(ctx, locks, "another run of the repository's commands")
	if err != nil {
		return nil, err
	}
	return &slot{names[i], lock}, nil
}
