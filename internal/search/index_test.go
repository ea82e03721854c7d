package search

import (
	"slices"
	"testing"
)

func sampleEntries() *Index {
	return IndexEntries([]Entry{
		{Name: "forecast", Description: "Weather for a city"},
		{Name: "pg", Title: "PostgreSQL", Description: "Runs queries. Needs a connection string."},
		{},
		{Name: "notes", Keywords: "example.org"},
	})
}

func TestEntriesAreFoundByEachField(t *testing.T) {
	// The byte in front moves the index off its alignment.
	stored := Decode(append([]byte{0}, sampleEntries().Encode()...)[1:])
	for task, want := range map[string]int{"weather": 0, "postgres": 1, "connect": 1, "note": 3, "example": 3} {
		if got := stored.Rank(task, 5).Positions; !slices.Equal(got, []int{want}) {
			t.Errorf("%q finds %v, want %d", task, got, want)
		}
	}
}

func TestDamageIsAMiss(t *testing.T) {
	data := sampleEntries().Encode()
	for i := range data {
		if Decode(data[:i]) != nil {
			t.Fatalf("the first %d bytes are taken for an index", i)
		}
		changed := slices.Clone(data)
		changed[i] ^= 1
		if Decode(changed) != nil {
			t.Fatalf("a change in byte %d is not noticed", i)
		}
	}
}
