package app_test

import (
	"testing"
	"time"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work"
)

func TestAReaderOfNoTasksIsNotCutOffByTheFirst(t *testing.T) {
	repo, ctx := gittest.New(t), t.Context()
	repo.Commit(gittest.Files{"README.md": "# Shop\n"})
	a := &app.App{Dir: repo.Root, Env: append(repo.Env(), "DOJO_HOME="+t.TempDir()), Now: time.Now, Warn: func(text string) { t.Error(text) }}
	defer a.Close(ctx)
	r, err := a.Repository(ctx)
	if err != nil {
		t.Fatal(err)
	}
	before, err := r.Tasks(ctx)
	if err != nil {
		t.Fatal(err)
	}
	queue, err := r.Queue(ctx)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := queue.Add(ctx, work.Request{Title: "Open it"}); err != nil {
		t.Fatal(err)
	}
	if _, err := before.List(ctx); err != nil {
		t.Fatal(err)
	}
}
