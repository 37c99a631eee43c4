package connect

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/sql"
)

// position returns where a program made a DataFrame. The offset lies past the empty text, and tells apart the hints of one line.
func (t *translator) position(r *pb.Relation) sql.At {
	return sql.At{Pos: sql.Pos{Source: t.site(r.GetCommon().GetOrigin()), Offset: int(r.GetCommon().GetPlanId())}}
}

// site returns the line of a program that the client has named, or nil.
func (t *translator) site(origin *pb.Origin) (src *sqlerr.Source) {
	const mostSites = 100_000
	written, _, _ := strings.Cut(origin.GetPythonOrigin().GetCallSite(), "\n")
	colon := strings.LastIndexByte(written, ':')
	line, err := strconv.Atoi(written[colon+1:])
	if colon < 0 || err != nil {
		return nil
	}
	t.locked(func() {
		if src = t.sites[written]; src == nil && len(t.sites) < mostSites {
			src = &sqlerr.Source{Name: written[:colon], LinesBefore: line - 1}
			t.sites[written] = src
		}
	})
	return src
}

func (t *translator) moveTo(at sql.At) (back func()) {
	before := t.at
	t.at = at
	return func() { t.at = before }
}

// source places SQL text at the line of the program that is being translated.
func (t *translator) source(text string) *sqlerr.Source {
	src := *cmp.Or(t.at.Pos.Source, &sqlerr.Source{})
	src.Text = text
	t.sources = append(t.sources, &src)
	return &src
}
