package app

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
)

// An Order is work as a connected agent names it: a task's id, or a type and a
// path. A template's name may stand for either the id or the type.
type Order struct{ ID, Type, Path string }

// target returns the service that works here, and what an order means to it.
func (r *Repository) target(ctx context.Context, o Order) (service *work.Service, target work.Target, err error) {
	if err := r.mayWork(ctx); err != nil {
		return nil, target, err
	}
	if service, err = r.worker(ctx, true, r.warnings); err != nil {
		return nil, target, err
	}
	if o.ID != "" {
		t, notATask := service.Store.Get(ctx, o.ID)
		switch {
		case notATask == nil && o.Type+o.Path == "":
			return service, work.Target{ID: t.ID}, nil
		case notATask == nil || o.Type != "":
			return nil, target, fault.Input("usage", "give either a task's id, or a type and a path")
		}
		if target, err = r.template(ctx, o.ID); err != nil {
			return nil, target, notATask
		}
	} else if o.Type != "" {
		if target, err = r.template(ctx, o.Type); err != nil {
			return nil, target, err
		}
	}
	if o.Path == "" {
		return service, target, nil
	}
	if target.Path, err = r.Path(o.Path); err != nil || target.Custom {
		return service, target, err
	}
	head, err := r.Git.Head(ctx)
	if err == nil {
		err = r.mustHave(ctx, head, target.Path)
	}
	return service, target, err
}

// template returns the types whose template has a name. That is the type itself, also as
// `task graph` writes it, or what Python capabilities call it, like TASK_create_doc.
func (r *Repository) template(ctx context.Context, name string) (target work.Target, _ error) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "template:"), "narrative:task:")
	set, _, err := r.Capabilities(ctx)
	if err != nil {
		return target, err
	}
	for _, c := range set.Checks() {
		if strings.EqualFold(c.Template, name) && !slices.Contains(target.Types, c.Type) {
			target.Types = append(target.Types, c.Type)
		}
	}
	if strings.EqualFold(name, "TASK_create_doc") {
		target.Types = append(target.Types, "UNDOCUMENTED", "INCOMPLETE_CHAIN")
	}
	if len(target.Types) > 0 {
		return target, nil
	}
	if target.Types, err = r.Types(ctx, []string{name}); err != nil && r.config.Type(name).Instructions != "" {
		return work.Target{Types: []string{strings.ToUpper(name)}, Custom: true}, nil
	}
	return target, err
}
