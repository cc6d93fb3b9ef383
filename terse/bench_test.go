package terse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/terse"
)

// BenchmarkCheck lints 13 KB of ordinary prose.
func BenchmarkCheck(b *testing.B) {
	const section = "## Accents\n\nThe slug keeps each letter that has a plain form, and it drops the others, so that\n" +
		"a title is always readable in a link. See [the table](docs/accents.md) for each script.\n\n" +
		"- **AC1.1:** `Slugify(\"é\")` returns `e`, as the tests in slug/slug_test.go show.\n" +
		"- An empty title is an error, which names the field that was left out.\n\n" +
		"| Input | Output |\n|---|---|\n| two words | two-words |\n\n```sh\ngo test ./slug\n```\n\n"
	text := strings.Repeat(section, 13_000/len(section))
	for _, kind := range []terse.Kind{terse.Context, terse.Message} {
		b.Run(string(kind), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				check(b, text, terse.Options{Kind: kind})
			}
		})
	}
}

// BenchmarkHostile repeats each shape that could make a rule quadratic. The
// rate must be about the same at both sizes.
func BenchmarkHostile(b *testing.B) {
	for name, unit := range map[string]string{
		"paragraph": "just the word\n", "line": "just 'we' ", "quotes": "'just ", "field": "we-", "backticks": "`a` ``", "brackets": "[a](",
		"comments": "<!--", "urls": "http://", "entities": "&", "fields": "ran:\n", "items": "- we\n", "fences": "```\n", "blanks": "a  ",
		"off": "<!-- terse:off -->\n<!-- terse:on -->\n", "escapes": "\x1b]", "ids": "AB-1", "numbers": "1 a", "cells": "|a|b|\n|-|-|\n",
	} {
		for _, size := range []int{300_000, 3_000_000} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					check(b, text, terse.Options{Kind: terse.Return})
					check(b, text, runtime)
					if _, err := terse.Compress(text); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
