package store

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// parameters are each scheme's query parameters that hold no secret. A URL with any other is refused,
// since it is stored in the job's history.
var parameters = map[string][]string{
	"file": nil,
	"gs":   {"anonymous", "universe_domain"},
	"s3": {
		"accelerate", "anonymous", "disable_https", "dualstack", "endpoint", "fips", "hostname_immutable", "kmskeyid", "profile",
		"region", "request_checksum_calculation", "response_checksum_validation", "role", "ssetype", "use_path_style",
	},
}

// Parse returns the URL of a folder, whose path ends in a slash. Its errors quote
// nothing that might be a secret.
func Parse(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, engine.Invalidf("it is not a URL")
	}
	allowed, known := parameters[u.Scheme]
	query, err := url.ParseQuery(u.RawQuery)
	switch {
	case !known || u.Opaque != "":
		return nil, engine.Invalidf("it does not begin with s3://, gs:// or file://")
	case u.User != nil || strings.ContainsAny(u.Host, ":@") || strings.Contains(query.Get("endpoint"), "@"):
		return nil, engine.Invalidf("it holds credentials or a port; workers take credentials from their environment")
	case err != nil || u.Fragment != "":
		return nil, engine.Invalidf("its query is malformed, or it has a #, which is written %%23")
	case u.Scheme == "file" && (u.Host != "" || u.Path == ""):
		return nil, engine.Invalidf("file:// is followed by an absolute path")
	case u.Scheme != "file" && u.Host == "":
		return nil, engine.Invalidf("it names no bucket")
	}
	for name, values := range query {
		if !slices.Contains(allowed, name) || len(values) > 1 {
			return nil, engine.Invalidf("it has a parameter twice, or one that is not among %q; workers take credentials from their environment", allowed)
		}
	}
	u.Path, u.RawPath = strings.TrimSuffix(path.Clean("/"+u.Path), "/")+"/", ""
	return u, nil
}

// Name returns a folder's URL without its parameters.
func Name(u *url.URL) string { return u.Scheme + "://" + u.Host + u.Path }
