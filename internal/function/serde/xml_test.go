package serde

import (
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/base/sqlerr"
)

// Spark fails on these without a class, so the SQL suite cannot hold them.
func TestMalformedXML(t *testing.T) {
	for _, text := range []string{
		" ", "text", "<a>", "<a></b>", "</a>", "<a/><b/>", "<a/>x", "<a>&unknown;</a>", "<a b=1/>",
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
