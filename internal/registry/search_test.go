package registry

import "testing"

func TestSearchFollowsChanges(t *testing.T) {
	mail := listing("mail", "send", "sendAsync")
	r := registryOf(t, Hooks{}, mail, listing("sender"))
	before := r.All(t.Context())
	if got := before.Search("send", 5, nil); len(got) != 2 || got[0].Name != "mail.send" {
		t.Errorf("send finds %+v", got)
	}
	if got := before.Search("send", 1, func(m *Method) bool { return m.Async }); len(got) != 1 || got[0].Method != "sendAsync" {
		t.Errorf("among async methods, send finds %+v", got)
	}
	mail.methods = []string{"archive"}
	r.Renew(t.Context(), "mail")
	after := r.Catalog()
	if len(after.Search("send", 5, nil)) != 0 || len(after.Search("archive", 5, nil)) != 1 || len(before.Search("archive", 5, nil)) != 0 {
		t.Error("each catalog should find its own methods alone")
	}
}

func TestListOrdersByMatchOrByName(t *testing.T) {
	catalog := registryOf(t, Hooks{}, listing("a", "unpack"), listing("packer"), listing("z", "pack"), listing("other")).All(t.Context())
	for order, want := range map[Order]string{"": "z packer a ", ByName: "a packer z "} {
		got := ""
		for _, l := range catalog.List(Filter{Query: "pack", Order: order}) {
			got += l.Tool.ID + " "
		}
		if got != want {
			t.Errorf("order %q = %q, want %q", order, got, want)
		}
	}
}
