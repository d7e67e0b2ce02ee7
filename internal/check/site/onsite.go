package site

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A request is what a browser asks a site for when a link is followed.
type request struct {
	// urls are rooted at the site's base. There are two if the page is read both with and without a final slash.
	urls []string
	// inside is false if the link leaves the site's base, and sure if the URL that it starts from is known.
	inside, sure bool
}

func (m *Map) request(ctx context.Context, s *site, page string, a address) (request, error) {
	name := a.file()
	if a.form != plain {
		return request{[]string{path.Clean("/" + name)}, true, true}, nil
	}
	if path.IsAbs(name) {
		if rel, ok := within(s.base, path.Clean(name)); ok {
			return request{[]string{path.Clean("/" + rel)}, true, true}, nil
		}
		return request{[]string{path.Clean(name)}, IsImage(name) || s.base == "" || s.base == "/" || m.getsBase(s, name), true}, nil
	}
	dir, sure, err := m.urlDir(ctx, s, page)
	url := path.Join(dir[1:], name)
	r := request{[]string{path.Clean("/" + url)}, url != ".." && !strings.HasPrefix(url, "../"), sure}
	if s.optionalSlash {
		r.urls = append(r.urls, path.Join(path.Dir(dir), name))
	}
	return r, err
}

// getsBase reports whether a rooted link that lacks the site's base is still meant for the site:
// the build may add the base, and the link leads into one of the site's own folders.
func (m *Map) getsBase(s *site, name string) bool {
	folder := path.Dir(path.Clean(name))
	return s.addsBase && folder != "/" && m.hasSection(s, folder)
}

// onSite finds what a link means on a site, first as a file and then as a URL.
func (m *Map) onSite(ctx context.Context, s *site, page string, a address) (Target, error) {
	name := a.file()
	asFile := m.first(s.files(page, a)...)
	switch {
	case asFile.State == Live:
		return asFile, nil
	case s.name == mdBookName && path.Base(page) == "SUMMARY.md" && tree.IsMarkdown(name):
		return asFile, nil // it lists the files to build, so no redirect can stand in for one
	case a.form == pageRef:
		if s.openFiles || s.mountsFiles || s.isHugo() && (m.namesPage(s, strings.TrimPrefix(name, "/")) || s.serves(name)) {
			return Target{}, nil
		}
		return asFile, nil
	}
	r, err := m.request(ctx, s, page, a)
	if err != nil || !r.sure && !tree.IsMarkdown(name) {
		return Target{}, err
	}
	if target, found, err := m.byRoute(ctx, s, name, r); found || err != nil {
		return target, err
	}
	// Jekyll and Hugo leave a link to the browser, so one that leaves the repository may still be on the site.
	onlyURL := s.dialect == markdown.Templated && strings.HasPrefix(path.Join(path.Dir(page), name), "../")
	if asFile.State == Unknown && !onlyURL || s.open(name, a, r.inside) && !m.namesSource(s, page, a) || m.hookFinds(s, name) {
		return Target{}, nil
	}
	if s.name == mdBookName && !r.inside {
		if other, err := m.mayBeInAnotherBook(ctx, page, name); other || err != nil {
			return Target{}, err
		}
	}
	if s.mayAddAsset(name) {
		if supplied, err := m.mayBeSupplied(ctx, s, r.urls[0]); supplied || err != nil {
			return Target{}, err
		}
	}
	// The build also rewrites the path of a file that a theme supplies.
	_, rel, _ := s.mountOf(path.Join(path.Dir(page), name))
	if isFile(name) && !tree.IsMarkdown(name) && rel != "" && s.serves("/"+rel) {
		return Target{}, nil
	}
	target, err := m.unserved(ctx, s, a, r.urls[0], asFile.Missing)
	if target.State == Dead && target.Meant == "" && !path.IsAbs(name) {
		target.Meant = m.withExtension(path.Join(path.Dir(page), name))
	}
	return target, err
}

// byRoute looks a request up among all that the site serves.
func (m *Map) byRoute(ctx context.Context, s *site, name string, r request) (target Target, found bool, err error) {
	routes, err := m.routes(ctx, s)
	if err != nil {
		return Target{}, false, err
	}
	for _, url := range r.urls {
		to := routes[route(url)]
		if to.file == "" && s.untranslated != nil {
			to = routes[route(s.untranslated(url))]
		}
		// The files of a bundle go wherever its page does.
		bundle := routes[route(path.Dir(url))].file
		if to.file == "" && s.bundles && isIndex(bundle) {
			if file := path.Join(path.Dir(bundle), path.Base(url)); m.tree.Has(file) {
				return Target{State: Live, File: file}, true, nil
			}
		}
		switch {
		case to.file != "" && (!s.exactURLs || to.fits(name)):
			return Target{State: Live, File: to.file}, true, nil
		case s.serves(url), mayBeVague(routes, url):
			return Target{}, true, nil
		case to.file != "":
			return Target{State: Dead, Missing: []string{url[1:]}, Meant: to.file}, true, nil
		}
	}
	return Target{}, false, nil
}

// unserved judges a link to a URL at which the tree puts nothing. AsFile are the files that it would name.
func (m *Map) unserved(ctx context.Context, s *site, a address, url string, asFile []string) (Target, error) {
	name := a.file()
	bySource := m.first(s.sourcesOf(url)...)
	if bySource.State == Unknown || m.tree.IsDir(bySource.File) {
		return Target{}, nil // a generator may make an index page for a directory
	}
	target := Target{State: Dead, Missing: slices.Concat(bySource.Missing, asFile), Meant: bySource.File}
	if isAsset(name) && !path.IsAbs(name) && len(asFile) > 0 {
		target.Missing = slices.Concat(asFile[:1], bySource.Missing, asFile[1:])
	}
	if len(target.Missing) == 0 || target.Meant != "" {
		target.Missing = slices.Insert(target.Missing, 0, url[1:])
	}
	if s.plugins {
		if made, err := m.pluginMayMake(ctx, s, a, url, target.Missing); made || err != nil {
			return Target{}, err
		}
	}
	if !path.IsAbs(name) {
		return target, nil
	}
	// GitHub Pages serves a site under its repository's name, whatever the configuration says.
	remote, err := m.tree.Remote(ctx)
	top, _, _ := strings.Cut(url[1:], "/")
	if err != nil || strings.EqualFold(top, path.Base(remote.Home)) && !m.hasSection(s, top) {
		return Target{}, err
	}
	return target, nil
}

func (m *Map) hasSection(s *site, name string) bool {
	return slices.ContainsFunc(s.content, func(mnt mount) bool { return m.tree.IsDir(path.Join(mnt.dir, name)) })
}

// hookFinds reports whether a template of Hugo's may find what a link names: a picture among the
// site's static files, or a page by its source. Authors who rely on one do not end such names with a slash.
func (m *Map) hookFinds(s *site, name string) bool {
	if !s.isHugo() {
		return false
	}
	if IsImage(name) && slices.ContainsFunc(s.static, func(dir string) bool { return m.tree.Has(path.Join(dir, name)) }) {
		return true
	}
	return (s.findsPages || s.hiddenTheme && !strings.HasSuffix(name, "/")) && m.namesPage(s, name)
}

// namesSource reports whether a link can only mean a file of the repository, whatever else the site's host serves:
// a Markdown file in one of the site's folders, or code outside the site, which a plugin would show.
func (m *Map) namesSource(s *site, page string, a address) bool {
	name := a.file()
	switch {
	case s.openFiles || s.mountsFiles:
		return false
	case path.IsAbs(name):
		return tree.IsMarkdown(name) && path.Dir(name) != "/" && m.hasSection(s, path.Dir(name))
	}
	file := path.Join(path.Dir(page), name)
	_, _, onSite := s.mountOf(file)
	isAlike := func(f tree.File) bool { return path.Ext(f.Path) == path.Ext(file) }
	return !onSite && tree.IsSource(file) && slices.ContainsFunc(m.tree.Under(path.Dir(file)), isAlike)
}

// open reports whether something that the tree lacks may still be on the site.
func (s *site) open(name string, a address, inside bool) bool {
	rooted := path.IsAbs(name) && a.form == plain
	switch {
	case rooted && !s.ownsHost, s.mountsFiles && (!rooted || tree.IsMarkdown(name)):
		return true
	case tree.IsMarkdown(name):
		return s.openFiles || !inside && (rooted || s.preprocessed)
	case IsImage(name):
		return s.openFiles
	}
	return s.openFiles || s.openURLs || !inside
}

// files lists the paths that a link may mean if it names a source file.
func (s *site) files(page string, a address) []string {
	name := a.file()
	var dirs []string
	if !path.IsAbs(name) {
		dirs = append(dirs, path.Dir(page))
	}
	// Only these generators look further than the page's own directory for a relative name.
	searched := s.name == docusaurusName && tree.IsMarkdown(name) || s.name == starlightName && IsImage(name)
	if path.IsAbs(name) || a.form == pageRef || searched && name[0] != '.' {
		mnt, _, _ := s.mountOf(page)
		dirs = append(dirs, mnt.dir, s.root)
	}
	if a.form == pageRef {
		dirs = append(dirs, s.refDirs...)
	}
	if path.IsAbs(name) && isFile(name) && a.form == plain {
		dirs = append(dirs, ".")
	}
	var files []string
	for _, dir := range slices.Compact(dirs) {
		file := path.Join(dir, name)
		if a.form == pageRef && !isFile(name) {
			files = append(files, file+".md")
		}
		// Without an extension a link is a URL, which a directory's existence does not make good.
		if a.form == pageRef || isFile(name) || !path.IsAbs(name) && !strings.HasSuffix(name, "/") {
			files = append(files, file)
		}
	}
	return files
}
