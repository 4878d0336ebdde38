//go:build !linux

package join

func mapSlab() []byte { return nil }

func unmapSlab([]byte) {}
