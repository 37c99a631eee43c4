package session

import (
	"maps"
	"regexp"
	"strings"

	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/sql"
)

// setWidget makes or removes a widget. A parameter of its name is the value that a person would have entered.
func (st *Statement) setWidget(w *sql.Widget) error {
	set := st.session.catalog.Settings()
	if w.Remove {
		set.Reset(settings.WidgetPrefix + w.Name)
		return nil
	}
	value := w.Default
	if given := st.binder.Params.Named[w.Name]; given != nil { // also the widget's own value, which it keeps
		var isText bool
		if value, isText = given.Value.(string); !isText {
			return sqlerr.Unsupported("a value other than a string for the widget `%s`", w.Name)
		}
	}
	return set.Set(settings.WidgetPrefix+w.Name, value)
}

func (s *Session) widgets() map[string]*expr.Literal {
	values := map[string]*expr.Literal{}
	for _, setting := range s.catalog.Settings().Changed() {
		if name, ok := strings.CutPrefix(setting.Key, settings.WidgetPrefix); ok {
			values[name] = expr.Text(setting.Value)
		}
	}
	return values
}

// withWidgets adds the value of each widget that no parameter hides.
func (s *Session) withWidgets(params expr.Params) expr.Params {
	if named := s.widgets(); len(named) > 0 {
		maps.Copy(named, params.Named)
		params.Named = named
	}
	return params
}

// checkOldWidgetForm refuses '$name', which Databricks once filled in, and which would here stay text.
func (s *Session) checkOldWidgetForm(src *sqlerr.Source) error {
	if !src.Notebook || !strings.Contains(src.Text, "$") {
		return nil
	}
	for name := range s.widgets() {
		reference, err := regexp.Compile(`\$` + regexp.QuoteMeta(name) + `\b`)
		if err != nil {
			continue // a name that is not UTF-8 is in no statement
		}
		for token := range sql.Spans(src.Text) {
			if token.Kind != sql.BlankSpan && reference.MatchString(token.Text) {
				return sqlerr.Unsupported("the old form $%s for a widget", name).Suggest("Write :%s or ${%[1]s}.", name).
					At(sqlerr.Pos{Source: src, Offset: token.Offset})
			}
		}
	}
	return nil
}
