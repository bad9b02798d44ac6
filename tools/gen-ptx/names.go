package main

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// camel turns tile_size, tileSize or TILE_SIZE into TileSize.
func camel(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		words[i] = mapFirst(word, unicode.ToUpper)
	}
	return strings.Join(words, "")
}

// lowerCamel turns the same into tileSize.
func lowerCamel(name string) string { return mapFirst(camel(name), unicode.ToLower) }

func mapFirst(s string, f func(rune) rune) string {
	if s == "" {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(f(first)) + s[size:]
}

// exported is camel for a field or method, which must begin with a capital.
func exported(name string) string {
	if name = camel(name); !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// A scope hands out Go names that are distinct, and that hide nothing which
// generated code needs.
type scope []string

func (s *scope) declare(name string) string {
	if !token.IsIdentifier(name) && !token.IsKeyword(name) {
		name = "arg" + name
	}
	unique := name
	for i := 2; slices.Contains(*s, unique) || token.IsKeyword(unique) || isPredeclaredType(unique); i++ {
		unique = name + strconv.Itoa(i)
	}
	*s = append(*s, unique)
	return unique
}

func isPredeclaredType(name string) bool {
	_, is := types.Universe.Lookup(name).(*types.TypeName)
	return is
}

var (
	lengthPrefix   = regexp.MustCompile(`^\d+`)
	afterArguments = regexp.MustCompile(`E(\d+)`)
)

// unqualified returns the last identifier of a mangled C++ name, without its
// template arguments: Span for _ZN7ptxsort4SpanIfEE. An unnamed type has none.
func unqualified(mangled string) string {
	rest, isMangled := strings.CutPrefix(mangled, "_Z")
	if !isMangled {
		return mangled
	}
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "N"), "St")
	name := ""
	for {
		digits := lengthPrefix.FindString(rest)
		n, err := strconv.Atoi(digits)
		if err != nil || len(digits)+n > len(rest) {
			break
		}
		name, rest = rest[len(digits):][:n], rest[len(digits)+n:]
	}
	if strings.HasPrefix(rest, "Ut") { // an unnamed type, inside the one just read
		return ""
	}
	// A member of a template comes after the arguments, and fills the rest.
	for _, at := range afterArguments.FindAllStringSubmatchIndex(rest, -1) {
		if member := unqualified("_Z" + rest[at[2]:]); member != "" && strings.HasSuffix(rest, strconv.Itoa(len(member))+member+"E") {
			return member
		}
	}
	return name
}
