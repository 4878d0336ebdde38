package jsonread

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sourcecompare/sourcecompare/internal/textcol"
)

const maxDepth = 200

// A kind is a kind of JSON value. Kinds are bits, so that they can form sets.
type kind uint8

const (
	kindBool kind = 1 << iota
	kindInteger
	kindFraction // also NaN and the infinities
	kindString
	kindObject
	kindArray

	kindNull   kind = 0
	kindNumber      = kindInteger | kindFraction
)

// A token is one value. Those inside an array follow it; those inside an
// object follow it too, each after its key.
type token struct {
	// Cell is a scalar's text, unescaped.
	textcol.Cell
	// next is the position of the token after this one and all that it holds.
	next int32
	kind kind
}

// syntax says what is allowed beyond the standard.
type syntax struct {
	comments, singleQuotes, bareKeys, leadingZeros, anyEscape, controlCharacters, nonFinite bool
}

// A syntaxError is at a position in the text.
type syntaxError struct {
	at      int
	problem string
	// early says that the text ended where more must follow.
	early bool
	// fatal says that no mode reads past it.
	fatal bool
}

// A parser turns text into tokens.
type parser struct {
	syntax
	// text is the input up to end, and after all input the strings that had to be unescaped.
	text   []byte
	p, end int
	tokens []token
	err    *syntaxError
}

func span(start, end int) textcol.Cell { return textcol.Cell{Start: int32(start), End: int32(end)} }

func (p *parser) fail(problem string) bool {
	if p.err = (&syntaxError{at: p.p, problem: problem}); p.p >= p.end {
		p.err = &syntaxError{at: p.end, problem: "it ends too soon", early: true}
	}
	return false
}

// peek passes white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.p < p.end; p.p++ {
		switch c := p.text[p.p]; {
		case c == ' ' || c == '\n' || c == '\r' || c == '\t':
		case c != '/' || !p.comments || !p.comment():
			return c
		}
	}
	return 0
}

// comment moves to the last byte of a comment, if one starts here.
func (p *parser) comment() bool {
	rest := p.text[p.p:p.end]
	if bytes.HasPrefix(rest, []byte("//")) {
		n := bytes.IndexAny(rest, "\r\n")
		if n < 0 {
			n = len(rest) - 1
		}
		p.p += n
		return true
	}
	if bytes.HasPrefix(rest, []byte("/*")) {
		if n := bytes.Index(rest[2:], []byte("*/")); n >= 0 {
			p.p += n + 3
			return true
		}
	}
	return false
}

// expect fails for want of something at a token's start.
func (p *parser) expect(what string) bool {
	if rest := p.text[p.p:p.end]; len(rest) > 0 && rest[0] == '/' {
		if !p.comments {
			return p.fail("it has a comment; set allowComments")
		}
		if len(rest) == 1 || rest[1] == '*' {
			p.p = p.end
		}
	}
	return p.fail("expected " + what)
}

func (p *parser) add(k kind, text textcol.Cell) bool {
	p.tokens = append(p.tokens, token{Cell: text, kind: k, next: int32(len(p.tokens) + 1)})
	return true
}

// value reads one value, which depth others hold.
func (p *parser) value(depth int) bool {
	switch c := p.peek(); {
	case c == '"', c == '\'' && p.singleQuotes:
		return p.string(c)
	case c != '{' && c != '[':
		return p.bare()
	case depth >= maxDepth:
		p.err = &syntaxError{at: p.p, problem: "it is nested more than " + strconv.Itoa(maxDepth) + " deep, which is the limit", fatal: true}
		return false
	case c == '{':
		return p.container(kindObject, '}', depth+1)
	}
	return p.container(kindArray, ']', depth+1)
}

func (p *parser) container(k kind, closer byte, depth int) bool {
	at := len(p.tokens)
	p.add(k, textcol.Cell{})
	p.p++
	for first := true; p.peek() != closer; first = false {
		if !first && !p.comma(closer) || k == kindObject && !p.key() || !p.value(depth) {
			return false
		}
	}
	p.p++
	p.tokens[at].next = int32(len(p.tokens))
	return true
}

func (p *parser) comma(closer byte) bool {
	if p.peek() != ',' {
		return p.expect("a comma or " + string(closer))
	}
	p.p++
	return p.peek() != closer || p.fail("a comma comes before "+string(closer)+"; remove it")
}

func (p *parser) key() bool {
	switch c := p.peek(); {
	case c == '"', c == '\'' && p.singleQuotes:
		if !p.string(c) {
			return false
		}
	case !isWordByte(c):
		return p.expect("a name in quotes")
	case !p.bareKeys:
		return p.fail(`a name is not in straight double quotes; for bare names set allowUnquotedFieldNames`)
	default:
		p.add(kindString, p.word())
	}
	if p.peek() != ':' {
		return p.expect("a colon")
	}
	p.p++
	return true
}

func isWordByte(c byte) bool {
	return c-'0' <= 9 || (c|0x20)-'a' < 26 || c == '.' || c == '-' || c == '+' || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func (p *parser) word() textcol.Cell {
	start, text := p.p, p.text[:p.end]
	end := start
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	p.p = end
	return span(start, end)
}

// bare reads a number or a literal.
func (p *parser) bare() bool {
	word := p.word()
	text := word.In(p.text)
	if k := p.numberKind(text); k != kindNull {
		return p.add(k, word)
	}
	switch string(text) {
	case "null":
		return p.add(kindNull, textcol.Cell{})
	case "true", "false":
		return p.add(kindBool, word)
	case "NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF":
		if p.nonFinite {
			return p.add(kindFraction, word)
		}
	}
	if p.p < p.end { // else the word may be cut
		p.p = int(word.Start)
	}
	if digits := bytes.TrimPrefix(text, []byte("-")); len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9 && !p.leadingZeros {
		return p.fail("a number has a leading zero; set allowNumericLeadingZeros")
	}
	return p.expect("a value")
}

func (p *parser) numberKind(text []byte) kind {
	digits := func() (n int) {
		for n < len(text) && text[n]-'0' <= 9 {
			n++
		}
		text = text[n:]
		return n
	}
	take := func(a, b byte) bool {
		found := len(text) > 0 && (text[0] == a || text[0] == b)
		if found {
			text = text[1:]
		}
		return found
	}
	take('-', '-')
	k, zero := kindInteger, len(text) > 0 && text[0] == '0'
	if n := digits(); n == 0 || n > 1 && zero && !p.leadingZeros {
		return kindNull
	}
	if take('.', '.') {
		if k = kindFraction; digits() == 0 {
			return kindNull
		}
	}
	if take('e', 'E') {
		take('+', '-')
		if k = kindFraction; digits() == 0 {
			return kindNull
		}
	}
	if len(text) > 0 {
		return kindNull
	}
	return k
}

func (p *parser) string(quote byte) bool {
	p.p++
	// The string is copied only if it has an escape.
	start, from, stored := p.p, p.p, len(p.text)
	for {
		text, at := p.text[:p.end], p.p
		for at < len(text) && text[at] != quote && text[at] != '\\' && text[at] >= ' ' {
			at++
		}
		switch p.p = at; {
		case at == len(text) || text[at] < ' ' && !p.controlCharacters:
			return p.fail("a string holds a line break or another control character; close its quote, or set allowUnquotedControlChars")
		case text[at] == '\\':
			p.text = append(p.text, text[from:at]...)
			if !p.escape() {
				return false
			}
			from = p.p
		case text[at] != quote:
			p.p++
		case from > start:
			p.p, p.text = at+1, append(p.text, text[from:at]...)
			return p.add(kindString, span(stored, len(p.text)))
		case at == start:
			p.p++
			return p.add(kindString, textcol.Empty())
		default:
			p.p++
			return p.add(kindString, span(start, at))
		}
	}
}

// escape appends the character that the backslash here stands for.
func (p *parser) escape() bool {
	if p.p++; p.p == p.end {
		return p.fail("")
	}
	c := p.text[p.p]
	if i := bytes.IndexByte([]byte(`bfnrt`), c); i >= 0 {
		c = "\b\f\n\r\t"[i]
	} else if c == 'u' {
		return p.unicodeEscape()
	} else if c != '"' && c != '\\' && c != '/' && (c != '\'' || !p.singleQuotes) && !p.anyEscape {
		return p.fail("a backslash starts no escape; double it, or set allowBackslashEscapingAnyCharacter")
	}
	p.p, p.text = p.p+1, append(p.text, c)
	return true
}

func (p *parser) unicodeEscape() bool {
	// unit reads \uXXXX, or returns -1.
	unit := func(at int) rune {
		if at+6 > p.end {
			p.p = p.end
			return -1
		}
		n, err := strconv.ParseUint(string(p.text[at+2:at+6]), 16, 16)
		if err != nil || p.text[at] != '\\' || p.text[at+1] != 'u' {
			return -1
		}
		return rune(n)
	}
	at := p.p - 1
	r := unit(at)
	if utf16.IsSurrogate(r) {
		if at += 6; r >= 0xdc00 {
			r = -1
		} else if r = utf16.DecodeRune(r, unit(at)); r == utf8.RuneError {
			r = -1
		}
	}
	if r < 0 {
		return p.fail(`a \u escape is no whole character`)
	}
	p.p, p.text = at+6, utf8.AppendRune(p.text, r)
	return true
}

// appendJSON appends the value at a token as compact JSON.
func (p *parser) appendJSON(dst []byte, at int32) []byte {
	switch t := p.tokens[at]; t.kind {
	case kindNull:
		return append(dst, "null"...)
	case kindString:
		return appendQuoted(dst, t.In(p.text))
	case kindObject, kindArray:
		marks := "[,]"
		if t.kind == kindObject {
			marks = "{:}"
		}
		dst = append(dst, marks[0])
		for i, n := at+1, 0; i < t.next; i, n = p.tokens[i].next, n+1 {
			if n%2 == 1 {
				dst = append(dst, marks[1])
			} else if n > 0 {
				dst = append(dst, ',')
			}
			dst = p.appendJSON(dst, i)
		}
		return append(dst, marks[2])
	default:
		return append(dst, t.In(p.text)...)
	}
}

func appendQuoted(dst, text []byte) []byte {
	const hex = "0123456789ABCDEF"
	dst = append(dst, '"')
	for _, c := range text {
		if i := bytes.IndexByte([]byte("\"\\\b\f\n\r\t"), c); i >= 0 {
			dst = append(dst, '\\', `"\bfnrt`[i])
		} else if c < ' ' {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		} else {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
