package config

import (
	"slices"
	"strings"
	"testing"
	"time"

	"gitmem/internal/git"
)

func TestABadValueSpoilsOnlyItsOwnSetting(t *testing.T) {
	m := parse([]git.Setting{
		{Key: "gitmem.autosync", Value: "maybe"},
		{Key: "gitmem.autosync", Value: "yes"},
		{Key: "gitmem.synctimeout", Value: "90"},
		{Key: "gitmem.chats.exclude", Value: "/a"},
		{Key: "gitmem.chats.exclude", Value: "/b"},
		{Key: "gitmem.embed.timeout", Value: "soon"},
	})
	if !m.AutoSync || m.SyncTimeout != 90*time.Second || !slices.Equal(m.Chats.Exclude, []string{"/a", "/b"}) || m.Embed != Defaults().Embed {
		t.Errorf("got %+v", m)
	}
	if err := m.Err("autoSync", "chats."); err != nil {
		t.Error(err)
	}
	if err := m.Err("embed."); err == nil || !strings.Contains(err.Error(), "gitmem.embed.timeout") {
		t.Errorf("err = %v", err)
	}
}
