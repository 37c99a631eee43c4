//go:build unix

package cli

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestManualLinks holds that each link leads to a file and a heading, and that the README leads to each page.
func TestManualLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)#?([^):]*)\)`)
	pages := manual(t)
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if _, err := os.Stat(path.Join(projectRoot, target)); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading %s", page, target, anchor)
			}
		}
		if page != "README.md" && !strings.Contains(pages["README.md"], "("+page+")") {
			t.Errorf("the README has no link to %s", page)
		}
	}
}

// anchors returns the names that GitHub gives the headings of a page.
func anchors(text string) []string {
	punctuation := regexp.MustCompile(`[^\w -]`)
	var names []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
