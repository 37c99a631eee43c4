package serde

import (
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/base/sqlerr"
)

// Spark fails on these without a class, so the SQL suite cannot hold them.
func TestMalformedXML(t *testing.T) {
	for _, text := range []string{
		" ", "text", "<a>", "<a></b>", "</a>", "<a/><b/>", "<a/>x", "<a>&unknown;</a>", "<a b=1/>", `<a b="1" b="2"/>`,
		"<a>" + strings.Repeat("<b/>", maxXMLNodes) + "</a>",
		strings.Repeat("<a>", maxXMLDepth+1) + strings.Repeat("</a>", maxXMLDepth+1),
	} {
		if _, err := parseXML([]byte(text)); !sqlerr.InvalidXML.Has(err) {
			t.Errorf("%.30q: got %v", text, err)
		}
	}
	if _, err := parseXML([]byte(`<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`)); !sqlerr.UnsupportedFeature.Has(err) {
		t.Errorf("an entity of the document's own: got %v", err)
	}
}

func TestTextAfterAnXPath(t *testing.T) {
	for _, path := range []string{"a b", "a]", "a[1]]", "count(a))", "a, b", "a) or (b", "a 1"} {
		if _, err := compileXPath(path); err == nil {
			t.Errorf("%s was accepted", path)
		}
	}
	for _, path := range []string{"/", ".", "a/*", "a[1] | /", "')'", "-1", "a/text() "} {
		if _, err := compileXPath(path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestXPathRunsOutOfSteps(t *testing.T) {
	path, err := compileXPath("//a[.//a[.//a[.//a[.//b]]]]")
	if err != nil {
		t.Fatal(err)
	}
	deep := strings.Repeat("<a>", maxXMLDepth) + strings.Repeat("</a>", maxXMLDepth)
	if _, err := evaluateXPath(path, []byte(deep), 100_000); !sqlerr.InvalidXPath.Has(err) {
		t.Errorf("got %v", err)
	}
}

func TestXPathStepsGrowWithTheSiblings(t *testing.T) {
	const siblings = 10_000
	path, err := compileXPath("count(//b/text())")
	if err != nil {
		t.Fatal(err)
	}
	wide := "<a>" + strings.Repeat("<b>1</b>", siblings) + "</a>"
	if got, err := evaluateXPath(path, []byte(wide), 50*siblings); got != float64(siblings) {
		t.Errorf("got %v, %v", got, err)
	}
}
