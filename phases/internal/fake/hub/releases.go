package hub

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// release is a folder of assets, published under a tag.
type release struct {
	repo, tag string
	assets    []asset
}

type asset struct {
	id   int
	path string
}

// releaseRoutes are asked by `gh extension install`, and never by the product.
var releaseRoutes = map[string]func(*Server, http.ResponseWriter, *http.Request){
	"GET /repos/{owner}/{repo}/releases/latest":            (*Server).showRelease,
	"GET /repos/{owner}/{repo}/releases/tags/{tag}":        (*Server).showRelease,
	"GET /repos/{owner}/{repo}/releases/assets/{asset_id}": (*Server).downloadAsset,
}

func (s *Server) addRelease(args []string, _ *strings.Builder) error {
	files, err := os.ReadDir(args[2])
	if err != nil {
		return err
	}
	published := release{repo: args[0], tag: args[1]}
	for _, file := range files {
		published.assets = append(published.assets, asset{s.nextID(), filepath.Join(args[2], file.Name())})
	}
	s.releases = append(s.releases, published)
	return nil
}

func (s *Server) showRelease(w http.ResponseWriter, r *http.Request) {
	repo, tag := r.PathValue("owner")+"/"+r.PathValue("repo"), r.PathValue("tag")
	for _, published := range slices.Backward(s.releases) {
		if published.repo != repo || tag != "" && tag != published.tag {
			continue
		}
		assets := []map[string]any{}
		for _, a := range published.assets {
			url := fmt.Sprintf("https://%s/repos/%s/releases/assets/%d", r.Host, repo, a.id)
			assets = append(assets, map[string]any{"id": a.id, "name": filepath.Base(a.path), "url": url})
		}
		respond(w, http.StatusOK, map[string]any{"tag_name": published.tag, "assets": assets})
		return
	}
	refuse(w, http.StatusNotFound, "Not Found")
}

func (s *Server) downloadAsset(w http.ResponseWriter, r *http.Request) {
	for _, published := range s.releases {
		for _, a := range published.assets {
			if strconv.Itoa(a.id) == r.PathValue("asset_id") {
				http.ServeFile(w, r, a.path)
				return
			}
		}
	}
	refuse(w, http.StatusNotFound, "Not Found")
}
