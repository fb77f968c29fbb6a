// Package password is the Password generator.
package password

import (
	"cmp"
	"crypto/rand"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	mathrand "math/rand/v2"
	"slices"

	"k8s.io/utils/ptr"

	generatorsv1 "github.com/lullops/lull/api/generators/v1alpha1"
)

const (
	defaultLength = 24
	defaultKey    = "password"

	lower          = "abcdefghijklmnopqrstuvwxyz"
	upper          = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	decimal        = "0123456789"
	defaultSymbols = "~!@#$%^&*()_+`-={}|[]\\:\"<>?,./"

	maxLength  = 4096
	maxKeys    = 100
	maxSymbols = 1024
)

var encoders = map[generatorsv1.PasswordEncoding]func([]byte) string{
	generatorsv1.EncodingRaw:       func(b []byte) string { return string(b) },
	generatorsv1.EncodingBase64:    base64.StdEncoding.EncodeToString,
	generatorsv1.EncodingBase64URL: base64.URLEncoding.EncodeToString,
	generatorsv1.EncodingBase32:    base32.StdEncoding.EncodeToString,
	generatorsv1.EncodingHex:       hex.EncodeToString,
}

// Generate makes a new password for each of the spec's keys.
func Generate(spec generatorsv1.PasswordSpec) (map[string][]byte, error) {
	encode, known := encoders[cmp.Or(spec.Encoding, generatorsv1.EncodingRaw)]
	if !known {
		return nil, fmt.Errorf("spec.encoding is %.40q: give raw, base64, base64url, base32 or hex", spec.Encoding)
	}
	keys, err := keysOf(spec)
	if err != nil {
		return nil, err
	}
	classes, err := classesOf(spec)
	if err != nil {
		return nil, err
	}
	passwords := make(map[string][]byte, len(keys))
	for _, key := range keys {
		passwords[key] = []byte(encode([]byte(draw(classes, spec.AllowRepeat))))
	}
	return passwords, nil
}

func keysOf(spec generatorsv1.PasswordSpec) ([]string, error) {
	keys := spec.SecretKeys
	if len(keys) == 0 {
		return []string{defaultKey}, nil
	}
	if len(keys) > maxKeys {
		return nil, fmt.Errorf("spec.secretKeys has %d keys: give at most %d", len(keys), maxKeys)
	}
	for i, key := range keys {
		if key == "" {
			return nil, fmt.Errorf("spec.secretKeys[%d] is empty: give it a name", i)
		}
		if slices.Contains(keys[:i], key) {
			return nil, fmt.Errorf("spec.secretKeys[%d] repeats %.64q: give each key once", i, key)
		}
	}
	return keys, nil
}

// class is a set of characters, and how many of them a password holds.
type class struct {
	field, noun string
	characters  []rune
	count       int
}

// classesOf returns the symbols first, because a user's set of them may overlap the others.
func classesOf(spec generatorsv1.PasswordSpec) ([]class, error) {
	length := cmp.Or(spec.Length, defaultLength)
	if length < 0 || length > maxLength {
		return nil, fmt.Errorf("spec.length is %d: give 1 to %d", length, maxLength)
	}
	symbolSet := cmp.Or(ptr.Deref(spec.SymbolCharacters, ""), defaultSymbols)
	if len(symbolSet) > maxSymbols {
		return nil, fmt.Errorf("spec.symbolCharacters has %d bytes: give at most %d", len(symbolSet), maxSymbols)
	}
	symbols := class{"spec.symbols", "symbols", distinct(symbolSet), ptr.Deref(spec.Symbols, length/4)}
	digits := class{"spec.digits", "digits", []rune(decimal), ptr.Deref(spec.Digits, length/4)}
	for _, c := range []class{symbols, digits} {
		if c.count < 0 || c.count > length {
			return nil, fmt.Errorf("%s is %d: give 0 to %d, which is spec.length", c.field, c.count, length)
		}
	}
	letters := class{"spec.length", "letters", []rune(lower + upper), length - symbols.count - digits.count}
	if letters.count < 0 {
		return nil, fmt.Errorf("spec.digits (%d) and spec.symbols (%d) exceed spec.length (%d): lower them or raise it", digits.count, symbols.count, length)
	}
	if spec.NoUpper {
		letters.characters = []rune(lower)
	}
	classes := []class{symbols, digits, letters}
	if spec.AllowRepeat {
		return classes, nil
	}
	return classes, checkEnough(classes)
}

// checkEnough assumes the unluckiest draw of symbols, so that a spec either always works or never does.
func checkEnough(classes []class) error {
	symbols := classes[0]
	for i, c := range classes {
		available := len(c.characters)
		if i > 0 {
			available -= min(symbols.count, available-len(without(c.characters, symbols.characters)))
		}
		if c.count > available {
			return fmt.Errorf("the password needs %d different %s and there are only %d: lower %s, or set spec.allowRepeat", c.count, c.noun, available, c.field)
		}
	}
	return nil
}

func draw(classes []class, allowRepeat bool) string {
	random := mathrand.New(secureSource{})
	var password []rune
	for _, c := range classes {
		candidates := c.characters
		if !allowRepeat {
			candidates = without(candidates, password)
		}
		for range c.count {
			i := random.IntN(len(candidates))
			password = append(password, candidates[i])
			if !allowRepeat {
				candidates = slices.Delete(candidates, i, i+1)
			}
		}
	}
	random.Shuffle(len(password), func(i, j int) { password[i], password[j] = password[j], password[i] })
	return string(password)
}

// secureSource puts crypto/rand behind math/rand's unbiased picking and shuffling.
type secureSource struct{}

func (secureSource) Uint64() uint64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // It never returns an error.
	return binary.LittleEndian.Uint64(b[:])
}

func distinct(characters string) []rune {
	return slices.Compact(slices.Sorted(slices.Values([]rune(characters))))
}

func without(characters, taken []rune) []rune {
	return slices.DeleteFunc(slices.Clone(characters), func(r rune) bool { return slices.Contains(taken, r) })
}
