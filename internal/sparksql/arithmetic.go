package sparksql

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/sourcecompare/sourcecompare/internal/sparksql/scalar"
)

var arithmetic = []function{
	{names: "+ - * / % div", takes: "any any", build: func(c *call) expr { return c.arithmetic(c.name, c.args[0], c.args[1]) }},
	{names: "& | ^", takes: "integral integral", build: func(c *call) expr {
		args := c.unify(c.name, c.args...)
		return c.native(args[0].typ, map[string]string{"&": "$1 & $2", "|": "$1 | $2", "^": "xor($1, $2)"}[c.name], args...)
	}},
	{names: "~", takes: "integral", build: func(c *call) expr { return c.native(c.args[0].typ, "~ $1", c.args...) }},
}

func (t *translator) arithmetic(op string, a, b expr) expr {
	if a.typ.Temporal() || b.typ.Temporal() || a.typ.Interval() || b.typ.Interval() {
		return t.timeArithmetic(op, a, b)
	}
	args := []expr{a, b}
	for i, e := range args {
		if e.typ.Kind == scalar.String || a.typ.Kind == scalar.Void && b.typ.Kind == scalar.Void {
			args[i] = t.cast(e, doubleType)
		} else if !e.typ.Numeric() && e.typ.Kind != scalar.Void {
			t.Fail("%s needs numbers, not %s", op, e.typ)
		}
	}
	typ := t.common(op, false, args...)
	switch {
	case typ.Kind == scalar.Decimal:
		return t.decimalArithmetic(op, args[0], args[1])
	case op == "/":
		return t.divide(t.cast(args[0], doubleType), t.cast(args[1], doubleType))
	case op == "div" && typ.Floating():
		t.Fail("DIV needs whole numbers or decimals, not %s", typ)
	case op == "div":
		typ = longType
	case typ.Floating():
		return t.floatArithmetic(op, typ, t.castAll(args, typ))
	}
	return t.integerArithmetic(op, typ, t.castAll(args, typ))
}

func (t *translator) divide(a, b expr) expr {
	if a.constant == nil && b.constant != nil && b.constant.F != 0 {
		return t.native(doubleType, "$1 / $2", a, b)
	}
	return t.kernel("divide", doubleType, func(v []value) value { return value{F: v[0].F / v[1].F, Null: v[1].F == 0} }, a, b)
}

func (t *translator) floatArithmetic(op string, typ scalar.Type, args []expr) expr {
	if op != "%" && op != "pmod" {
		return t.native(typ, "$1 "+op+" $2", args...)
	}
	return t.kernel("remainder "+op, typ, func(v []value) value {
		rest := math.Mod(v[0].F, v[1].F)
		if op == "pmod" && rest < 0 {
			if rest += v[1].F; typ.Kind == scalar.Float {
				rest = float64(float32(rest))
			}
			rest = math.Mod(rest, v[1].F)
		}
		return value{F: rest, Null: v[1].F == 0}
	}, args...)
}

// integerArithmetic wraps around on overflow, as Java does.
func (t *translator) integerArithmetic(op string, typ scalar.Type, args []expr) expr {
	bits, divisor := typ.Bits(), args[1].constant
	switch {
	case args[0].constant != nil && divisor != nil:
	case op == "%" && divisor != nil && divisor.I > 0:
		return t.native(typ, "$1 % $2", args...)
	case bits < 64 && (op == "+" || op == "-" || op == "*"):
		half := int64(1) << (bits - 1)
		return t.native(typ, fmt.Sprintf("CAST(((CAST($1 AS BIGINT) %s $2 + %d) & %d) - %[2]d AS $T)", op, half, 2*half-1), args...)
	}
	return t.kernel("integer "+op, typ, func(v []value) value {
		x, y := v[0].I, v[1].I
		switch {
		case op == "+":
			x += y
		case op == "-":
			x -= y
		case op == "*":
			x *= y
		case y == 0:
			return scalar.Null()
		case op == "div":
			x /= y
		default:
			if x %= y; op == "pmod" && x < 0 {
				x = scalar.Wrap(x+y, max(bits, 32)) % y
			}
		}
		return scalar.Integer(scalar.Wrap(x, bits))
	}, args...)
}

// adjustedDecimal fits a result into 38 digits, giving up the fraction's down to six.
func adjustedDecimal(precision, scale int) scalar.Type {
	if precision > scalar.MaxPrecision {
		scale = max(scalar.MaxPrecision-(precision-scale), min(scale, 6))
	}
	return scalar.DecimalOf(precision, scale)
}

func (t *translator) decimalArithmetic(op string, a, b expr) expr {
	if a.typ.Kind == scalar.Void {
		a = t.cast(a, b.typ)
	} else if b.typ.Kind == scalar.Void {
		b = t.cast(b, a.typ)
	}
	x, y := operandDecimal(a), operandDecimal(b)
	a, b = t.cast(a, x), t.cast(b, y)
	scale := max(x.Scale, y.Scale)
	precision := min(x.Precision-x.Scale, y.Precision-y.Scale) + scale
	switch op {
	case "+", "-":
		precision = max(x.Precision-x.Scale, y.Precision-y.Scale) + scale + 1
	case "*":
		precision, scale = x.Precision+y.Precision+1, x.Scale+y.Scale
	case "/":
		scale = max(6, x.Scale+y.Precision+1)
		precision = x.Precision - x.Scale + y.Scale + scale
	}
	typ := adjustedDecimal(precision, scale)
	exact := precision <= scalar.MaxPrecision && (a.constant == nil || b.constant == nil)
	switch {
	case op == "div":
		typ = longType
	case exact && (op == "+" || op == "-"):
		return t.native(typ, "CAST(CAST($1 AS $T) "+op+" CAST($2 AS $T) AS $T)", a, b)
	case exact && op == "*": // DuckDB multiplies in the width of the operands
		return t.native(typ, "CAST($1 * $2 AS $T)", t.cast(a, scalar.DecimalOf(precision, x.Scale)), b)
	}
	return t.kernel("decimal "+op, typ, scalar.DecimalArithmetic(op, x, y, typ), a, b)
}

// tryArithmetic gives NULL where an integer would overflow.
func tryArithmetic(c *call) expr {
	op := map[string]string{"try_add": "+", "try_subtract": "-", "try_multiply": "*", "try_divide": "/", "try_mod": "%"}[c.name]
	a, b := c.args[0], c.args[1]
	if a.typ.Kind == scalar.String || b.typ.Kind == scalar.String {
		a, b = c.convert(0, "number"), c.convert(1, "number")
	}
	e := c.arithmetic(op, a, b)
	if !e.typ.Integral() || op == "%" {
		return e
	}
	exact := c.arithmetic(op, c.cast(a, scalar.DecimalOf(19, 0)), c.cast(b, scalar.DecimalOf(19, 0)))
	return c.translator.convert(exact, e.typ, true)
}

// timeArithmetic computes with dates, timestamps and intervals.
func (t *translator) timeArithmetic(op string, a, b expr) expr {
	if op == "+" && (b.typ.Temporal() || a.typ.Interval() && b.typ.Kind == scalar.String) || op == "*" && b.typ.Interval() {
		a, b = b, a
	}
	x, y, additive := a.typ, b.typ, op == "+" || op == "-"
	switch {
	case additive && x.Interval() && (x.Kind == y.Kind || y.Kind == scalar.Void):
		args := t.unify(op, a, b)
		return t.kernel("interval "+op, args[0].typ, func(v []value) value { return scalar.Exact(scalar.AddExact(v[0].I, signOf(op)*v[1].I)) }, args...)
	case additive && y.Interval() && (x.Temporal() || x.Kind == scalar.Void):
		return t.addInterval(a, b, op)
	case additive && y.Kind == scalar.DayTime && x.Kind == scalar.String:
		return t.cast(t.addInterval(t.cast(a, timestampType), b, op), stringType)
	case additive && x.Kind == scalar.Date && (y.Integral() || y.Kind == scalar.Void && op == "+"):
		return t.call(map[string]string{"+": "date_add", "-": "date_sub"}[op], a, b)
	case op == "-" && (x.Temporal() || x.Kind == scalar.String) && (y.Temporal() || y.Kind == scalar.String && x.Kind == scalar.Timestamp):
		typ := secondsType
		if x.Kind != scalar.Timestamp && y.Kind != scalar.Timestamp {
			typ.Unit, a = scalar.MicrosPerDay, t.cast(a, dateType)
		}
		return t.kernel("elapsed", typ, func(v []value) value { return scalar.Exact(scalar.AddExact(v[0].I, -v[1].I)) },
			t.cast(a, timestampType), t.cast(b, timestampType))
	case (op == "*" || op == "/") && x.Interval() && y.Numeric():
		return t.scaleInterval(op, a, b)
	}
	t.Refuse("%s %s %s", x, strings.ToUpper(op), y)
	return expr{}
}

func signOf(op string) int64 {
	if op == "-" {
		return -1
	}
	return 1
}

func (t *translator) addInterval(at, interval expr, op string) expr {
	sign, months := signOf(op), interval.typ.Kind == scalar.YearMonth
	if at.typ.Kind == scalar.Date && (months || interval.typ.Unit == scalar.MicrosPerDay) {
		return t.kernel("shift date "+op, dateType, func(v []value) value {
			if months {
				return scalar.AddMonths(v[0].I, sign*v[1].I)
			}
			return scalar.Integer(scalar.Wrap(v[0].I+sign*v[1].I/scalar.MicrosPerDay, 32))
		}, at, interval)
	}
	return t.kernel("shift timestamp "+op, timestampType, func(v []value) value {
		if months {
			return scalar.AddMonthsToTimestamp(v[0].I, sign*v[1].I)
		}
		return scalar.Exact(scalar.AddExact(v[0].I, sign*v[1].I))
	}, t.cast(at, timestampType), interval)
}

func (t *translator) scaleInterval(op string, interval, factor expr) expr {
	typ, bits := secondsType, 64
	if interval.typ.Kind == scalar.YearMonth {
		typ, bits = monthsType, 32
	}
	factor = t.cast(factor, asDecimal(factor.typ))
	return t.kernel("scale interval "+op, typ, func(v []value) value {
		n := big.NewInt(v[0].I)
		switch {
		case op == "/" && v[1].IsZero():
			return scalar.Fail("an interval is divided by zero")
		case factor.typ.Floating():
			f := float64(v[0].I) * v[1].F
			if op == "/" {
				f = float64(v[0].I) / v[1].F
			}
			return scalar.Exact(int64(math.Round(f)), math.Abs(f) < math.Ldexp(1, bits-1))
		case op == "*":
			n = scalar.Shift(n.Mul(n, v[1].Big()), -factor.typ.Scale, scalar.HalfUp)
		default:
			n = scalar.Quotient(scalar.Shift(n, factor.typ.Scale, scalar.Down), v[1].Big(), scalar.HalfUp)
		}
		return scalar.Exact(n.Int64(), n.BitLen() < bits)
	}, interval, factor)
}
