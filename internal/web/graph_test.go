package web

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/dojo/dojo/internal/plan/project"
)

func TestEveryTrackIsDrawnOnceAndAfterItsDependencies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tracks, tangled := make([]project.Track, rapid.IntRange(1, 12).Draw(t, "tracks")), rapid.Bool().Draw(t, "tangled")
		for i := range tracks {
			// -1 names no track, and a tangle may hold circles.
			last := i - 1
			if tangled {
				last = len(tracks) - 1
			}
			tracks[i].ID = strconv.Itoa(i)
			tracks[i].Name = rapid.StringMatching(`[a-zW語 ]{0,90}`).Draw(t, "name")
			for _, k := range rapid.SliceOfN(rapid.IntRange(-1, last), 0, 4).Draw(t, "dependencies") {
				tracks[i].Dependencies = append(tracks[i].Dependencies, strconv.Itoa(k))
			}
		}
		g := drawGraph(rapid.Permutation(tracks).Draw(t, "order"))
		if len(g.Nodes) != len(tracks) {
			t.Fatalf("%d of %d tracks are drawn", len(g.Nodes), len(tracks))
		}
		for _, n := range g.Nodes {
			if n.Y < 0 || n.Y+n.Height() > g.Height || n.X+nodeWidth > g.Width {
				t.Fatalf("track %s is outside the picture", n.Track.ID)
			}
			for _, other := range g.Nodes {
				if n != other && n.X == other.X && n.Y <= other.Y && other.Y < n.Y+n.Height() {
					t.Fatalf("tracks %s and %s overlap", n.Track.ID, other.Track.ID)
				}
				if !tangled && slices.Contains(n.Track.Dependencies, other.Track.ID) && other.X >= n.X {
					t.Fatalf("track %s is not after %s", n.Track.ID, other.Track.ID)
				}
			}
		}
	})
}
