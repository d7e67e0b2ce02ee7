package git_test

import (
	"testing"

	"github.com/dojo/dojo/internal/repo/git"
)

func TestARepositoryHasOneKeyHoweverItIsReached(t *testing.T) {
	for want, addresses := range map[string][]string{
		"example.com/team/shop": {
			"https://example.com/team/shop", "https://me:secret@Example.com/team/shop.git/", "git@example.com:team/shop.git",
			"ssh://git@example.com:2222/team/shop.git", "example.com:/team/shop", "https://me:100%sure@example.com/team/shop",
		},
		"/nowhere/git/shop":  {"/nowhere/git/shop.git", "file:///nowhere/git/shop.git", "../git/shop/.git", "/nowhere/git/shop/"},
		"/nowhere/work/a:b":  {"./a:b"},
		"example.com/shop.g": {"https://example.com/shop.g"},
	} {
		for _, address := range addresses {
			if _, got := git.Locate(address, "/nowhere/work"); got != want {
				t.Errorf("%s has the key %s, want %s", address, got, want)
			}
		}
	}
}
