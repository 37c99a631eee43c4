package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/gsql/gsql/internal/base/redact"
	"github.com/gsql/gsql/internal/base/sqlerr"
)

// attempt returns the error with which work panics.
func attempt(work func()) (err error) {
	defer sqlerr.Recover(&err)
	work()
	return nil
}

func mustDo(err error) {
	switch {
	case err == nil:
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		panic(sqlerr.OperationCanceled.New("The operation has been cancelled."))
	default:
		panic(sqlerr.Classed(err, sqlerr.InternalError))
	}
}

func must[T any](value T, err error) T {
	mustDo(err)
	return value
}

func invalid(format string, args ...any) *sqlerr.Error {
	return sqlerr.InvalidPlan.New(format, args...)
}

// refusal names the choice that a message has made for one of its oneofs.
func refusal(what string, m proto.Message, oneof protoreflect.Name) *sqlerr.Error {
	r := m.ProtoReflect()
	chosen := r.WhichOneof(r.Descriptor().Oneofs().ByName(oneof))
	if chosen == nil {
		return sqlerr.Unsupported("a %s that is empty, or newer than Spark 4.1", what)
	}
	name := string(chosen.Name())
	for word, topic := range map[string]string{"stream": "streaming", "watermark": "streaming", "ml_": "MLlib", "pipeline": "pipelines"} {
		if strings.Contains(name, word) {
			return sqlerr.Unsupported("%s (the %s %s)", topic, what, name)
		}
	}
	return sqlerr.Unsupported("the %s %s", what, name)
}

func oldClient() *sqlerr.Error {
	return sqlerr.Unsupported("the requests of Spark Connect clients before 4.0").Suggest("Use PySpark 4.1.")
}

// PySpark picks the type of its exception by these names.
const (
	analysisException = "org.apache.spark.sql.AnalysisException"
	parseException    = "org.apache.spark.sql.catalyst.parser.ParseException"
	runtimeException  = "org.apache.spark.SparkRuntimeException"
	sparkException    = "org.apache.spark.SparkException"
	illegalArgument   = "java.lang.IllegalArgumentException"
)

// exceptions lists, under Spark's exception, how the names of its classes start. The first match holds.
var exceptions = []struct{ name, classes string }{
	{parseException, `PARSE_ INVALID_SQL_SYNTAX INVALID_TYPED_LITERAL UNSUPPORTED_DATATYPE UNSUPPORTED_TYPED_LITERAL UNCLOSED_BRACKETED
		INVALID_NUMERIC_LITERAL_RANGE TRAILING_COMMA DATATYPE_MISSING_SIZE INCOMPLETE_TYPE_DEFINITION FAILED_TO_PARSE DUPLICATE_KEY`},
	{"java.lang.ArrayIndexOutOfBoundsException", "INVALID_ARRAY_INDEX INVALID_BITMAP_POSITION"},
	{"java.lang.ArithmeticException", `DIVIDE_BY_ZERO REMAINDER_BY_ZERO ARITHMETIC_OVERFLOW BINARY_ARITHMETIC_OVERFLOW CAST_OVERFLOW
		INTERVAL_ARITHMETIC_OVERFLOW INTERVAL_DIVIDED_BY_ZERO NUMERIC_ DECIMAL_PRECISION DATETIME_OVERFLOW`},
	{"java.time.DateTimeException", "CANNOT_PARSE_TIMESTAMP DATETIME_FIELD_OUT_OF_BOUNDS INVALID_FRACTION_OF_SECOND INVALID_TIMEZONE"},
	{illegalArgument, `INVALID_CONF_VALUE INVALID_URL CANNOT_DECODE_URL CONVERSION_INVALID_INPUT ILLEGAL_DAY_OF_WEEK INVALID_INTERVAL_FORMAT
		INVALID_FORMAT.MISMATCH_INPUT INVALID_PARAMETER_VALUE.CHARSET INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE`},
	{"org.apache.spark.api.python.PythonException", "PYTHON_EXCEPTION"},
	{"org.apache.spark.SparkNoSuchElementException", "SQL_CONF_NOT_FOUND"},
	{"org.apache.spark.sql.connect.common.InvalidPlanInput", "INVALID_PLAN"},
	{sparkException, `FAILED_READ_FILE TASK_WRITE_FAILED MALFORMED_RECORD SCALAR_SUBQUERY_TOO_MANY_ROWS OPERATION_CANCELED INTERNAL_ERROR
		INVALID_HANDLE SERVER_LIMIT SPILL_FAILED RECURSION_ AGGREGATE_OUT_OF_MEMORY CONCURRENT_`},
	{runtimeException, "USER_RAISED_EXCEPTION DUPLICATED_MAP_KEY EXCEED_LIMIT_LENGTH COLLECTION_SIZE_LIMIT"},
}

var (
	castToTime   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(DATE|TIMESTAMP(_NTZ)?)\b`) })
	castToNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(\w*INT|FLOAT|DOUBLE|DECIMAL)\b`) })
)

func exceptionOf(e *sqlerr.Error) string {
	for _, exception := range exceptions {
		if slices.ContainsFunc(strings.Fields(exception.classes), func(start string) bool { return strings.HasPrefix(e.Class, start) }) {
			return exception.name
		}
	}
	target := e.Message[strings.LastIndexAny(e.Message, "'\"")+1:] // what follows the value
	switch isCast := sqlerr.CastInvalidInput.Has(e); {
	case isCast && castToTime().MatchString(target):
		return "java.time.DateTimeException"
	case isCast && castToNumber().MatchString(target):
		return "java.lang.NumberFormatException"
	case strings.HasPrefix(e.SQLState, "22"):
		return runtimeException
	}
	return analysisException
}

// longestMessage keeps an error within the headers that a client accepts. They hold it twice, escaped.
const longestMessage = 1500

// statusOf returns an error as Spark sends it. Its code is never UNAVAILABLE, which the client would retry.
func statusOf(err error) error { return statusWithID(err, "") }

func statusWithID(err error, id string) error {
	if err == nil {
		return nil
	}
	e := sqlerr.Classed(err, sqlerr.InternalError)
	message := describe(e)
	if len(message) > longestMessage {
		message = message[:longestMessage] + "..."
	}
	exception := exceptionOf(e)
	info := &errdetails.ErrorInfo{Reason: exception, Domain: "org.apache.spark", Metadata: map[string]string{
		"classes": `["` + exception + `"]`, "errorClass": e.Class, "sqlState": e.SQLState,
	}}
	if id != "" {
		info.Metadata["errorId"] = id
	}
	detailed, err := status.New(codes.Internal, strings.ToValidUTF8(message, "?")).WithDetails(info)
	return cmp.Or(err, detailed.Err())
}

func describe(e *sqlerr.Error) string {
	message := strings.TrimSpace(e.Error()+" "+e.Suggestion) + " SQLSTATE: " + e.SQLState
	if !e.Pos.Known() {
		return message
	}
	message = redact.Message(message, e.Pos.Source.Text)
	line, column := e.Pos.LineColumn()
	if name := e.Pos.Source.Name; name != "" {
		return fmt.Sprintf("%s\n  at %s:%d", message, name, line)
	}
	return fmt.Sprintf("%s; line %d pos %d", message, line, column-1)
}
