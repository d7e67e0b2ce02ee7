package mcp

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/app"
)

// addResources offers the projects' artifacts.
func (s *server) addResources() {
	template := &sdk.ResourceTemplate{Name: "artifact", URITemplate: "dojo://projects/{project}/{+path}"}
	s.mcp.AddResourceTemplate(template, s.readArtifact)
	// Other processes save artifacts too, so the list is read when it is asked for.
	s.mcp.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			list, ok := req.(*sdk.ListResourcesRequest)
			if !ok {
				return next(ctx, method, req)
			}
			var asked paging
			if list.Params != nil {
				asked.Cursor = list.Params.Cursor
				list.Params.Cursor = ""
			}
			result, err := next(ctx, method, req)
			if err == nil {
				err = s.listArtifacts(ctx, asked, result.(*sdk.ListResourcesResult))
			}
			return result, err
		}
	})
}

func (s *server) listArtifacts(ctx context.Context, asked paging, result *sdk.ListResourcesResult) error {
	all, err := withApp(ctx, s, func(a *app.App) (all []*sdk.Resource, _ error) {
		store, err := a.Projects(ctx)
		if err != nil {
			return nil, err
		}
		listing, err := store.List(false)
		if err != nil {
			return nil, err
		}
		for _, meta := range listing.Projects {
			p, err := store.Get(meta.ID)
			if err != nil {
				a.Warn(err.Error())
				continue
			}
			for _, artifact := range p.Artifacts {
				name := p.ID + "/" + artifact.Path()
				uri := url.URL{Scheme: "dojo", Host: "projects", Path: "/" + name}
				all = append(all, &sdk.Resource{URI: uri.String(), Name: name, MIMEType: mediaType(name)})
			}
		}
		return all, nil
	})
	if err != nil {
		return err
	}
	var rest page
	if result.Resources, rest, err = pageOf(all, asked); err != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	result.NextCursor = rest.Next
	return nil
}

func (s *server) readArtifact(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	uri, err := url.Parse(req.Params.URI)
	if err != nil {
		return nil, sdk.ResourceNotFoundError(req.Params.URI)
	}
	id, name, _ := strings.Cut(strings.TrimPrefix(uri.Path, "/"), "/")
	text, err := withApp(ctx, s, func(a *app.App) (string, error) {
		store, err := a.Projects(ctx)
		if err != nil {
			return "", err
		}
		p, err := store.Get(id)
		if err != nil {
			return "", err
		}
		_, text, err := p.Read(name)
		return text, err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, sdk.ResourceNotFoundError(req.Params.URI)
	}
	contents := &sdk.ResourceContents{URI: req.Params.URI, MIMEType: mediaType(name), Text: text}
	return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{contents}}, err
}

func mediaType(name string) string {
	if path.Ext(name) == ".md" {
		return "text/markdown"
	}
	return "text/plain"
}
