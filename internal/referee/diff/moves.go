package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
)

// resolveMoves sets the moves of the manifests that have to be read together. Each that has changed gets all of its toolchain's.
func resolveMoves(ctx context.Context, s Subject, files []File) error {
	for _, chain := range s.Toolchains {
		isManifest := func(f File) bool { return tree.Match(chain.Manifests, f.Path) }
		if chain.Resolve == nil || !slices.ContainsFunc(files, isManifest) {
			continue
		}
		base, head := script.NewFiles(ctx, s.Base), script.NewFiles(ctx, s.Head)
		moves := certainMoves(resolve(chain, base), resolve(chain, head))
		if err := cmp.Or(base.Err(), head.Err()); err != nil {
			return err
		}
		for i, f := range files {
			if isManifest(f) {
				files[i].Moved = moves
			}
		}
	}
	return nil
}

func resolve(chain toolchain.Toolchain, files *script.Files) map[string]toolchain.Versions {
	manifests := map[string]string{}
	for _, f := range files.Files() {
		if tree.Match(chain.Manifests, f.Path) && !tree.IsTest(f.Path) {
			manifests[f.Path] = files.Text(f.Path)
		}
	}
	return chain.Resolve(manifests)
}

func certainMoves(before, after map[string]toolchain.Versions) (moves []Move) {
	for manifest, versions := range before {
		for name, from := range versions {
			if to := after[manifest][name]; from != "" && to != "" && from != to {
				moves = append(moves, Move{name, from, to})
			}
		}
	}
	slices.SortFunc(moves, func(a, b Move) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return slices.Compact(moves)
}
