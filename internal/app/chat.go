package app

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/plan/chat"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/think"
)

// Chat returns the router of the commands that arrive as chat. It thinks with the
// models in the settings and then with host, the chat's own, which may be nil.
func (a *App) Chat(ctx context.Context, host llm.Model) (chat.Router, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return chat.Router{}, err
	}
	store, err := a.Projects(ctx)
	if err != nil {
		return chat.Router{}, err
	}
	models := llm.New(cfg, a.Env)
	models.Hint = "To connect a model, add `[[models]]` to dojo's config.toml, or set `DEEPSEEK_API_KEY` or `OPENAI_API_KEY`."
	if host != nil {
		// A key in the environment is then the host's, and nobody chose it for dojo.
		models.Models = append(models.Models[:len(cfg.Models)], host)
	}
	sessions, err := a.Sessions()
	return chat.Router{Projects: store, Init: a.InitProject, Partner: think.Partner{Models: models, Store: sessions, Now: a.Now}}, err
}

// Hosted returns an app that keeps its files under home and is in no repository,
// wherever its host happens to run. The caller closes it.
func (a *App) Hosted(home string) *App {
	return &App{Dir: "/", Env: append(slices.Clone(a.Env), "DOJO_HOME="+home), Now: a.Now, Warn: a.Warn}
}

// DataDir returns the folder that holds the user's projects and thinking sessions.
func (a *App) DataDir() (string, error) {
	dirs, err := a.dirs()
	return dirs.Data, err
}
