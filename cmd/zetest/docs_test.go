package main

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// markdownPage is where a page's links lead, and where in it a link may lead.
type markdownPage struct{ links, anchors []string }

func parseMarkdown(source []byte) markdownPage {
	var page markdownPage
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	try(ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading:
			page.anchors = append(page.anchors, anchorOf(string(node.Lines().Value(source))))
		}
		return ast.WalkContinue, nil
	}))
	return page
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorOf names a heading as GitHub does.
func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

// deadLinks lists the links of a manual that lead to none of its files, or to no heading there.
func deadLinks(manual fs.FS) (dead []string) {
	try(fs.WalkDir(manual, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".md" {
			return err
		}
		for _, link := range parseMarkdown(must(fs.ReadFile(manual, name))).links {
			if !leadsSomewhere(manual, name, must(url.Parse(link))) {
				dead = append(dead, fmt.Sprintf("%s: %s", name, link))
			}
		}
		return nil
	}))
	return dead
}

func leadsSomewhere(manual fs.FS, from string, link *url.URL) bool {
	if link.IsAbs() {
		return true // tests use no network
	}
	destination := from
	if link.Path != "" {
		destination = path.Join(path.Dir(from), link.Path)
	}
	if link.Fragment == "" {
		_, err := fs.Stat(manual, destination)
		return err == nil
	}
	source, err := fs.ReadFile(manual, destination)
	return err == nil && slices.Contains(parseMarkdown(source).anchors, link.Fragment)
}

// The packages hold only README.md, docs and the example cases, as scripts/test-package checks, so a link to any
// other source file is dead there. A link that works among those files works in the source tree too.
func TestManualHasNoDeadLinks(t *testing.T) {
	installed := t.TempDir()
	try(os.CopyFS(filepath.Join(installed, "docs"), os.DirFS("../../docs")))
	try(os.CopyFS(filepath.Join(installed, "kernels/cases"), os.DirFS(exampleCases)))
	try(os.WriteFile(filepath.Join(installed, "README.md"), must(os.ReadFile("../../README.md")), 0o644))
	for _, link := range deadLinks(os.DirFS(installed)) {
		t.Errorf("this link is dead once the manual is installed: %s", link)
	}
}

func TestDeadLinksAreFound(t *testing.T) {
	const page = "# Slurm: the gate's `--flags`\n\n" +
		"```sh\n# comment\nze.Alloc[byte](ctx)\n```\n\n" +
		"[a](#slurm-the-gates---flags) [b](../README.md#top) [c](schema.json) [d](https://example.org/x)\n\n" +
		"| [e](#comment) | [f](../ze/ze.go) |\n|---|---|\n| [g](../README.md#gone) | [h](packed.md) ![i](gone.png) |\n"
	manual := fstest.MapFS{
		"README.md":         {Data: []byte("# Top\n[a](docs/page.md) [b](page.md) [c](../outside.md)")},
		"docs/page.md":      {Data: []byte(page)},
		"docs/packed.md.gz": {},
		"docs/schema.json":  {},
	}
	want := []string{
		"README.md: page.md", "README.md: ../outside.md", "docs/page.md: #comment", "docs/page.md: ../ze/ze.go",
		"docs/page.md: ../README.md#gone", "docs/page.md: packed.md", "docs/page.md: gone.png",
	}
	if diff := cmp.Diff(want, deadLinks(manual)); diff != "" {
		t.Error(diff)
	}
}

func TestFirstGoProgramOfTheManual(t *testing.T) {
	_, fromProgram, _ := strings.Cut(string(must(os.ReadFile("../../docs/go.md"))), "```go\n")
	program, _, _ := strings.Cut(fromProgram, "```")
	file := filepath.Join(t.TempDir(), "main.go")
	try(os.WriteFile(file, []byte(program), 0o644))

	run := exec.Command("zetest", "exec", "--target", "sim:dg2", "--", "go", "run", file)
	run.Dir = "../../kernels/spv" // it has example.spv, and is within the module
	printed, err := run.CombinedOutput()
	if err != nil || string(printed) != "[11 22 33 44]\n" {
		t.Errorf("%v:\n%s", err, printed)
	}
}
