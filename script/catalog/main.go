// Command catalog writes the models that gh review knows, from Charm's catwalk and from additions.json.
// To refresh them, raise the version in source and run script/generate.
package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

const source = "charm.land/catwalk@v0.52.86"

// providers pairs our name with catwalk's. The vendors come first, since OpenRouter's prices are checked against theirs.
var providers = [][2]string{{"anthropic", "anthropic"}, {"openai", "openai"}, {"gemini", "gemini"}, {"openrouter", "openrouter"}, {"copilot-cli", "copilot"}}

// additions has, in catwalk's form, the models that it does not list yet. Their contexts are assumed.
//
//go:embed additions.json
var additions []byte

// model is an entry of catwalk.
type model struct {
	ID         string   `json:"id"`
	Input      float64  `json:"cost_per_1m_in"`
	Output     float64  `json:"cost_per_1m_out"`
	CacheWrite float64  `json:"cost_per_1m_in_cached"`
	CacheRead  float64  `json:"cost_per_1m_out_cached"`
	Context    int      `json:"context_window"`
	Efforts    []string `json:"reasoning_levels"`
	Images     bool     `json:"supports_attachments"`
}

// listing is an entry of ours.
type listing struct {
	Provider string   `json:"provider"`
	ID       string   `json:"id"`
	Context  int      `json:"context"`
	Price    *price   `json:"price,omitempty"`
	Images   bool     `json:"images,omitempty"`
	Dense    bool     `json:"dense,omitempty"`
	Efforts  []string `json:"efforts,omitempty"`
}

type price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	Read   float64 `json:"read"`
	Write  float64 `json:"write"`
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: catalog FILE")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(path string) error {
	module, err := download()
	if err != nil {
		return err
	}
	defer module.Close()
	var added map[string][]model
	if err := json.Unmarshal(additions, &added); err != nil {
		return fmt.Errorf("additions.json: %w", err)
	}
	var listings []listing
	for _, names := range providers {
		models, err := read(module, names[1])
		if err != nil {
			return err
		}
		for _, m := range slices.Concat(models, added[names[1]]) {
			isListed := slices.ContainsFunc(listings, func(l listing) bool { return l.Provider == names[0] && l.ID == m.ID })
			if !isListed && m.Context > 0 {
				listings = append(listings, convert(names[0], m, listings))
			}
		}
	}
	return write(path, listings)
}

// download reads the module as data. The go command fetches one that needs a newer Go, and then fails.
func download() (*zip.ReadCloser, error) {
	command := exec.Command("go", "mod", "download", "-json", source)
	command.Dir = os.TempDir() // it is no dependency of this module
	out, err := command.Output()
	var module struct{ Zip string }
	if json.Unmarshal(out, &module) != nil || module.Zip == "" {
		return nil, fmt.Errorf("cannot download %s: %w\n%s", source, err, out)
	}
	return zip.OpenReader(module.Zip)
}

func read(module fs.FS, provider string) ([]model, error) {
	data, err := fs.ReadFile(module, source+"/internal/providers/configs/"+provider+".json")
	if err != nil {
		return nil, err
	}
	var config struct{ Models []model }
	err = json.Unmarshal(data, &config)
	return config.Models, err
}

// denseTokens matches Claude from 4.7, whose tokenizer makes more tokens of the same text.
var denseTokens = regexp.MustCompile(`claude-[a-z]+-(4[.-][7-9]|[5-9])\b`)

func convert(provider string, m model, earlier []listing) listing {
	l := listing{Provider: provider, ID: m.ID, Context: m.Context, Images: m.Images, Dense: denseTokens.MatchString(m.ID), Efforts: m.Efforts}
	if m.Output <= 0 && !strings.HasSuffix(m.ID, ":free") {
		return l
	}
	l.Price = m.price()
	// OpenRouter's figure is that of its cheapest route, which a request may not get.
	_, name, _ := strings.Cut(m.ID, "/")
	for _, vendors := range earlier {
		if vendors.ID == name && vendors.Price != nil && vendors.Price.Output > l.Price.Output {
			l.Price = vendors.Price
		}
	}
	return l
}

// price mends what catwalk gets wrong: a missing cache price is 0, and a few entries swap the two.
func (m model) price() *price {
	read := m.CacheRead
	if read > m.Input {
		read = m.CacheWrite
	}
	round := func(usd float64) float64 { return math.Round(usd*1e6) / 1e6 }
	return &price{round(m.Input), round(m.Output), round(cmp.Or(read, m.Input)), round(max(m.CacheWrite, m.Input))}
}

// write gives each model a line, so that a refresh makes a readable diff.
func write(path string, listings []listing) error {
	var lines [][]byte
	for _, l := range listings {
		line, err := json.Marshal(l)
		if err != nil {
			return err
		}
		lines = append(lines, line)
	}
	const form = `{"source": "Made by script/generate from %s (MIT License, Copyright (c) 2025 Charmbracelet, Inc).", "models": [` + "\n%s\n]}\n"
	return os.WriteFile(path, fmt.Appendf(nil, form, source, bytes.Join(lines, []byte(",\n"))), 0o644)
}
