package model

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// version is a file as it was written once. Writing it again makes another, which must be used too.
type version struct {
	file, content string
	written       int64
}

func (s *Server) read(file string) (version, error) {
	path := filepath.Join(s.dir, file)
	info, err := os.Stat(path)
	if err != nil {
		return version{}, err
	}
	content, err := os.ReadFile(path)
	return version{file, string(content), info.ModTime().UnixNano()}, err
}

// use reads a file in order to answer a request.
func (s *Server) use(file string) ([]byte, error) {
	v, err := s.read(file)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used[v] = true
	return []byte(v.content), nil
}

// Notice remembers the files that are in the folder now, so that Unused knows of them once they are replaced or removed.
func (s *Server) Notice() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fs.WalkDir(os.DirFS(s.dir), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case file == "log":
			return fs.SkipDir
		case file == "key" || entry.IsDir():
			return nil
		}
		v, err := s.read(file)
		if !s.used[v] {
			s.used[v] = false
		}
		return err
	})
}

// Unused returns an error that names each file that no request used. A test that has one does not test what it seems to.
func (s *Server) Unused() error {
	if err := s.Notice(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var lines []string
	for v, used := range s.used {
		if !used {
			lines = append(lines, fmt.Sprintf("no call used the reply %s: %.120q", v.file, v.content))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	slices.Sort(lines)
	return errors.New(strings.Join(lines, "\n"))
}
