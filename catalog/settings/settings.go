// Package settings holds a session's Spark settings, and knows which are obeyed, refused or only remembered.
package settings

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/gsql/gsql/internal/base/redact"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/value/datetime"
)

// Settings are a session's Spark settings. One that would change answers, files or secrecy
// is obeyed or refused; any other is only remembered. The methods may be called concurrently.
type Settings struct {
	warehouse  string
	systemZone func() string

	mu     sync.Mutex
	values map[string]string
}

// Setting is a setting as SET lists it.
type Setting struct{ Key, Value, Summary string }

// New returns the defaults.
func New(warehouse string) *Settings {
	return &Settings{warehouse: warehouse, systemZone: sync.OnceValue(datetime.SystemZone), values: map[string]string{}}
}

// Undefined is what SET shows for a key that has no value.
const Undefined = "<undefined>"

// WidgetPrefix and a widget's name make the key of its value, which is where front ends look for ${name}.
const WidgetPrefix = "widget:"

// Lookup returns a setting's value, or its default. ok is false if it has neither.
func (s *Settings) Lookup(key string) (value string, ok bool) {
	if value, ok = s.explicit(key); ok {
		return value, true
	}
	switch known, ok := obeyed[key]; {
	case key == KeyTimeZone:
		return s.systemZone(), true
	case key == keyWarehouse:
		return s.warehouse, true
	case ok:
		return known.fallback, true
	}
	value, _ = fixedValue(key)
	return value, value != ""
}

// Default returns the default of a setting that is obeyed.
func Default(key string) string { return obeyed[key].fallback }

// Get is Lookup with "" for a setting that has no value.
func (s *Settings) Get(key string) string {
	value, _ := s.Lookup(key)
	return value
}

func (s *Settings) explicit(key string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	value, ok := s.values[key]
	return value, ok
}

// SetAll changes several settings, in the order of their keys, until the first error.
func (s *Settings) SetAll(values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := s.Set(key, values[key]); err != nil {
			return err
		}
	}
	return nil
}

// Set changes a setting.
func (s *Settings) Set(key, value string) error {
	known, isObeyed := obeyed[key]
	only, isFixed := fixedValue(key)
	isFixed = isFixed && !isObeyed
	if isObeyed || isFixed {
		value = strings.TrimSpace(value)
	}
	switch {
	case key == keyWarehouse:
		return sqlerr.CannotModifyStaticConfig.New("The warehouse cannot change in a session.").Suggest("Start gsql with --warehouse.")
	case isObeyed:
		if want := known.check(value); want != "" {
			return sqlerr.InvalidConfValue.New("%s must be %s, but is '%s'.", key, want, value)
		}
	case AsksForEncryption(key):
		return sqlerr.Unsupported("the setting %s", key).Suggest("gsql does not encrypt files.")
	case isFixed && only == "" && value != "":
		return sqlerr.Unsupported("the setting %s", key).Suggest("Leave it out.")
	case isFixed && !strings.EqualFold(value, only):
		return sqlerr.Unsupported("%s=%s, which would change answers or files", key, value).Suggest("It can only be %s.", only)
	case !isFixed:
		if meant := misspelt(key); meant != "" {
			return sqlerr.SQLConfNotFound.New("There is no setting %s.", key).Suggest("Did you mean %s?", meant)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values[key] = value
	return nil
}

// misspelt returns the obeyed setting that key misses by a letter or two, or "". Spark would take the slip for a new key.
func misspelt(key string) string {
	for known := range obeyed {
		if len(key) <= len(known)+2 && levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(known)) <= 2 {
			return known
		}
	}
	return ""
}

// Reset gives a setting its default again; with an empty key, every setting.
func (s *Settings) Reset(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.values, key)
	if key == "" {
		clear(s.values)
	}
}

// Changed returns the settings that have been set, sorted.
func (s *Settings) Changed() []Setting {
	s.mu.Lock()
	keys := slices.Sorted(maps.Keys(s.values))
	s.mu.Unlock()
	return s.describe(keys)
}

// Obeyed returns the settings that change what gsql does, sorted.
func (s *Settings) Obeyed() []Setting { return s.describe(slices.Sorted(maps.Keys(obeyed))) }

func (s *Settings) describe(keys []string) []Setting {
	settings := make([]Setting, len(keys))
	for i, key := range keys {
		settings[i] = Setting{Key: key, Value: s.Get(key), Summary: obeyed[key].summary}
	}
	return settings
}

// Zone returns the session's time zone.
func (s *Settings) Zone() *time.Location {
	zone, _ := datetime.LoadZone(s.Get(KeyTimeZone)) // Set has checked it
	return zone
}

// BroadcastThreshold returns the bytes up to which a join's side is broadcast unasked, or -1.
func (s *Settings) BroadcastThreshold() int64 {
	bytes, _ := parseSize(s.Get(keyThreshold))
	return max(bytes, -1)
}

// Adaptive reports whether a join may change its strategy while it runs.
func (s *Settings) Adaptive() bool { return s.flag(keyAdaptive) }

// ShufflePartitions returns the number of partitions that has been asked for, or 0.
func (s *Settings) ShufflePartitions() int {
	if _, set := s.explicit(keyPartitions); !set {
		return 0
	}
	return s.number(keyPartitions)
}

// LeafPartitions returns the number of partitions of a range that names none, and of local rows.
func (s *Settings) LeafPartitions() int { return s.number(keyLeafPartitions) }

// DoubleQuotedNames reports whether "text" is a name.
func (s *Settings) DoubleQuotedNames() bool { return s.flag(keyDoubleQuotes) && s.flag(keyANSI) }

// RecursionRowLimit returns the rows at which a recursive CTE fails, or -1.
func (s *Settings) RecursionRowLimit() int64 { return int64(s.number(keyRecursionRows)) }

// RecursionLevelLimit returns the most rounds of a recursive CTE.
func (s *Settings) RecursionLevelLimit() int {
	if limit := s.number(keyRecursion); limit >= 0 {
		return limit
	}
	return math.MaxInt32
}

// DefaultFormat returns the format of a table that names none. Unless it is set, that is Delta on Databricks.
func (s *Settings) DefaultFormat(onDatabricks bool) string {
	if _, set := s.explicit(keyDefaultFormat); onDatabricks && !set {
		return "delta"
	}
	return strings.ToLower(s.Get(keyDefaultFormat))
}

// InferPartitionTypes reports whether partition folders give typed columns.
func (s *Settings) InferPartitionTypes() bool { return s.flag(keyInferPartitions) }

// MergeSchema reports whether Parquet files have the columns of all, unless an option says otherwise.
func (s *Settings) MergeSchema() bool { return s.flag(keyMergeSchema) }

// ManagesPartitions reports whether a table with USING and a LOCATION has only the partitions that were added to it.
func (s *Settings) ManagesPartitions() bool { return s.flag(keyManagePartitions) }

// ViewModes reports whether views have schema modes.
func (s *Settings) ViewModes() bool { return s.flag(keyViewModes) }

// ViewCompensation reports whether the default mode is COMPENSATION, and not BINDING.
func (s *Settings) ViewCompensation() bool { return s.flag(keyViewCompensation) }

// FilesMode returns the mode of a CSV or JSON table that has none.
func (s *Settings) FilesMode() string { return strings.ToUpper(s.Get(keyFilesMode)) }

// BinaryAsString reports whether Parquet's byte arrays without an annotation are strings.
func (s *Settings) BinaryAsString() bool { return s.flag(keyBinaryAsString) }

// TimestampType returns how written Parquet files store timestamps.
func (s *Settings) TimestampType() string { return s.Get(keyTimestampType) }

// Redaction returns the rule by which settings, options and properties are shown.
func (s *Settings) Redaction() redact.Rule {
	return redact.Rule{regexp.MustCompile(s.Get(keyRedaction)), regexp.MustCompile(s.Get(keyRedactOptions))} // Set has checked them
}

func (s *Settings) flag(key string) bool { return strings.EqualFold(s.Get(key), "true") }

func (s *Settings) number(key string) int {
	n, _ := strconv.Atoi(s.Get(key)) // Set has checked it
	return n
}

// WriteOptions returns the options that the settings give to a write, unless it has its own.
func (s *Settings) WriteOptions(format string) map[string]string {
	options := map[string]string{dataset.OptionMaxRecords: s.Get(keyMaxRecords)}
	if codec, set := s.explicit(keyCompression); set && format == "parquet" {
		options["parquet.compression"] = codec // the option compression wins over this one
	}
	if codec := s.textCodec(format); codec != "" && dataset.IsText(format) {
		options["compression"] = codec
	}
	return options
}

// parseSize reads bytes as Spark writes them: 1024, 1k, 20MB, -1.
func parseSize(text string) (bytes int64, ok bool) {
	text = strings.TrimSuffix(strings.ToLower(text), "b")
	shift := 0
	if text != "" {
		if unit := strings.IndexByte("kmgtp", text[len(text)-1]); unit >= 0 {
			text = text[:len(text)-1]
			shift = 10 * (unit + 1)
		}
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n << shift, err == nil && n<<shift>>shift == n
}

func checkSize(value string) string {
	if _, ok := parseSize(value); !ok {
		return "a size such as 1048576, 512k or 20MB, or -1"
	}
	return ""
}

func checkZone(value string) string {
	if _, err := datetime.LoadZone(value); err != nil {
		return "a region such as Europe/Paris or an offset such as +05:30"
	}
	return ""
}

func checkPattern(value string) string {
	if _, err := regexp.Compile(value); err != nil {
		return "a regular expression without lookaround or backreferences"
	}
	return ""
}

func oneOf(choices ...string) func(string) string {
	return func(value string) string {
		if slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) }) {
			return ""
		}
		return "one of " + strings.Join(choices, ", ")
	}
}

func between(least, most int) func(string) string {
	return func(value string) string {
		if n, err := strconv.Atoi(value); err == nil && n >= least && n <= most {
			return ""
		}
		return fmt.Sprintf("a whole number from %d to %d", least, most)
	}
}
