package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/sql"
)

func propertyMap(properties []sql.Property) map[string]string {
	if len(properties) == 0 {
		return nil
	}
	values := map[string]string{}
	for _, p := range properties {
		values[p.Key] = p.Value
	}
	return values
}

// merged returns a new map, never nil, in which the later ones win.
func merged(all ...map[string]string) map[string]string {
	values := map[string]string{}
	for _, m := range all {
		maps.Copy(values, m)
	}
	return values
}

// editProperties replaces a map by one with some keys set and unset. The key "comment" stands for the comment.
func editProperties(properties *map[string]string, comment *string, set []sql.Property, unset []string) {
	edited := merged(*properties, propertyMap(set))
	maps.DeleteFunc(edited, func(key, _ string) bool { return slices.Contains(unset, key) })
	if text, ok := edited["comment"]; ok || slices.Contains(unset, "comment") {
		*comment = text
		delete(edited, "comment")
	}
	*properties = edited
}

// fileOptions returns options with their keys in lower case, and apart from them
// the absolute path that they or the statement give, or "".
func (r *Runner) fileOptions(properties []sql.Property, written string) (options map[string]string, path string, err error) {
	options = map[string]string{}
	for _, p := range properties {
		key := strings.ToLower(p.Key)
		if _, repeated := options[key]; repeated || key == dataset.OptionPath && written != "" {
			return nil, "", sqlerr.DuplicateKey.New("The %s is given twice.", p.Key).At(p.Pos)
		}
		if err := dataset.CheckNotForS3(key); err != nil {
			return nil, "", sqlerr.WithPos(err, p.Pos)
		}
		options[key] = p.Value
	}
	path, given := options[dataset.OptionPath]
	delete(options, dataset.OptionPath)
	if given || written != "" {
		path, err = r.Catalog.ResolvePath(path + written)
	}
	return options, path, err
}

// formatName returns the short name of a format that gsql has.
func formatName(written string) (string, error) {
	name := strings.TrimPrefix(written, "org.apache.spark.sql.")
	if name == delta.Name {
		return name, nil
	}
	return name, dataset.CheckFormat(name)
}

// setLabelsAside takes the options that are only labels out of a table's own map.
func setLabelsAside(table *catalog.Object) {
	labels := merged(table.Labels)
	for key, value := range table.Options {
		if dataset.IsLabel(table.Format, key) {
			labels[key] = value
			delete(table.Options, key)
		}
	}
	table.Labels = labels
}
