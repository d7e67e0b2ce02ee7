package agent

import (
	"cmp"
	"context"
	"slices"
)

// WithAccess returns an adapter that also gets the variables and hosts that the settings name for it.
func WithAccess(a Adapter, env, hosts []string) Adapter {
	return adjusted{Adapter: a, env: env, hosts: hosts}.keepingResponder()
}

// WithModel returns the adapter with a model in place of any that it had, or unchanged if that is "".
func WithModel(a Adapter, model string) Adapter {
	if model == "" {
		return a
	}
	return adjusted{Adapter: a, model: model}.keepingResponder()
}

// An adjusted adapter is one with the user's settings for it.
type adjusted struct {
	Adapter
	env, hosts []string
	model      string
}

// keepingResponder returns the adapter as a [Responder], if the one that it wraps is one.
func (a adjusted) keepingResponder() Adapter {
	if responder, ok := a.Adapter.(Responder); ok {
		return adjustedResponder{a, responder}
	}
	return a
}

func (a adjusted) Needs(env []string) Needs {
	n := a.Adapter.Needs(env)
	n.Env = slices.Concat(n.Env, a.env)
	n.Hosts = slices.Concat(n.Hosts, a.hosts, Endpoints(env, a.env...))
	return n
}

func (a adjusted) Launch(ctx context.Context, req Request, rec *Record) (Launch, error) {
	return a.Adapter.Launch(ctx, a.withModel(req), rec)
}

// withModel leaves a model that is already set, so that the outermost of several adjustments decides.
func (a adjusted) withModel(req Request) Request {
	req.Model = cmp.Or(req.Model, a.model)
	return req
}

type adjustedResponder struct {
	adjusted
	responder Responder
}

func (a adjustedResponder) LaunchReply(req Request, rec *Record) (Launch, error) {
	return a.responder.LaunchReply(a.withModel(req), rec)
}
