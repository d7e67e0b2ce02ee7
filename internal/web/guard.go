package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// contentPolicy lets a page use the server's own files and nothing else: no inline script or style, and no frame around it.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A guard decides which requests are the user's own.
type guard struct {
	token string
	port  int
	// hosts are the names that the server answers to, and exposed says that it listens beyond loopback.
	hosts   []string
	exposed bool
}

// protect lets through only the requests that pass the guard.
func (s *Server) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY",
			"Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
			// With no-referrer, browsers would send the page's own forms with the origin "null".
			"Referrer-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		switch g := s.guard; {
		case !g.allowsHost(r.Host):
			s.refuse(w, r, fault.Refused("host",
				"this server does not answer to the name %.80q: use the address that it printed, or start it with --host",
				r.Host))
		case crossOrigin(r):
			s.refuse(w, r, fault.Refused("origin", "the request comes from another site's page"))
		case r.URL.Path == "/healthz":
			next.ServeHTTP(w, r)
		case r.Method == http.MethodGet && sameSecret(r.URL.Query().Get("token"), g.token):
			g.signIn(w, r)
		case !g.authenticated(r):
			w.Header().Set("WWW-Authenticate", `Bearer realm="dojo"`)
			s.refuse(w, r, fault.Refused("token",
				"the token is missing or wrong: open the address that `dojo serve` printed, or send its token as a bearer token"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// allowsHost reports whether the server answers to a Host header, which guards against DNS rebinding.
// The port is ignored, since a tunnel changes it.
func (g guard) allowsHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if ip, err := netip.ParseAddr(name); err == nil && (g.exposed || ip.IsLoopback()) {
		return true
	}
	return name != "" && slices.ContainsFunc(g.hosts, func(known string) bool { return strings.EqualFold(known, name) })
}

// crossOrigin reports whether another origin's page made the request. A SameSite cookie is not enough,
// since it treats another port of this machine as the same site.
func crossOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if from, err := url.Parse(origin); err != nil || !strings.EqualFold(from.Host, r.Host) {
			return true
		}
	}
	return new(http.CrossOriginProtection).Check(r) != nil
}

func (g guard) authenticated(r *http.Request) bool {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return sameSecret(strings.TrimSpace(token), g.token)
	}
	want := g.cookie()
	return slices.ContainsFunc(r.CookiesNamed(want.Name), func(c *http.Cookie) bool { return sameSecret(c.Value, want.Value) })
}

// cookie is named for the port, since a browser shares a host's cookies among its ports. It does not hold the token.
func (g guard) cookie() *http.Cookie {
	name := fmt.Sprintf("dojo_%d", g.port)
	mac := hmac.New(sha256.New, []byte(g.token))
	mac.Write([]byte(name))
	return &http.Cookie{
		Name: name, Value: hex.EncodeToString(mac.Sum(nil)),
		Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
	}
}

// signIn exchanges the token in the address for a cookie, and takes it out of the address bar.
func (g guard) signIn(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, g.cookie())
	query := r.URL.Query()
	query.Del("token")
	to := localURL(r.URL.Path, query)
	// A browser withholds a strict cookie from a redirect that a link on another site began, but not from a refresh.
	if r.Header.Get("Sec-Fetch-Site") == "cross-site" {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Refresh", "0; url="+to)
		return
	}
	http.Redirect(w, r, to, http.StatusSeeOther)
}

// localURL returns an address that no browser can take for another host's.
func localURL(name string, query url.Values) string {
	return (&url.URL{Path: path.Clean("/" + name), RawQuery: query.Encode()}).String()
}

// sameSecret compares secrets in constant time.
func sameSecret(given, want string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(want))
	return hmac.Equal(a[:], b[:])
}
