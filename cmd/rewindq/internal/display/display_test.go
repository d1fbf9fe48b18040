package display

import (
	"encoding/json"
	"strings"
	"testing"
)

func printed(screen Screen, use func(*Printer)) string {
	var text strings.Builder
	p := NewPrinter(&text, screen)
	use(p)
	p.Flush()
	return text.String()
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestTableAlignsWideCharactersAndFitsTheScreen(t *testing.T) {
	got := printed(Screen{Width: 24}, func(p *Printer) {
		table := p.Table(Column{Title: "ID", Right: true}, Column{Title: "TASK"}, Column{Title: "NOTE", Max: 99})
		table.Row(Text("1"), Text("画像"), Text("日本語のとても長いエラー"))
		table.Row(Text("100"), Text("e\u0301"), Text("exactly 13 ch"))
		table.Flush()
	})
	expect(t, got, " ID  TASK  NOTE\n  1  画像  日本語のとて…\n100  e\u0301     exactly 13 ch\n")
}

func TestTableHoldsBackOnlyASample(t *testing.T) {
	got := printed(Screen{}, func(p *Printer) {
		table := p.Table(Column{Title: "A"})
		for range sampleRows + 1 {
			table.Row(Text("x"))
		}
	})
	expect(t, got, "A\n"+strings.Repeat("x\n", sampleRows))
}

func TestOnlyStylesReachATerminal(t *testing.T) {
	line := func(p *Printer) { p.Line(Red.Text("\x1b[2J\r\n\u009b\u202e\xff\té")) }
	const spelled = `\u001b[2J\u000d\u000a\u009b\u202e\xff    é`
	expect(t, printed(Screen{Terminal: true, Colour: true}, line), "\x1b[31m"+spelled+"\x1b[0m\n")
	expect(t, printed(Screen{Terminal: true}, line), spelled+"\n")
}

func TestJSONIsEscapedOnlyForATerminal(t *testing.T) {
	value := func(p *Printer) {
		if err := p.JSON(json.RawMessage("\"<\u009b\u202e>\"")); err != nil {
			t.Error(err)
		}
	}
	expect(t, printed(Screen{}, value), "\"<\u009b\u202e>\"\n")
	expect(t, printed(Screen{Terminal: true}, value), `"<\u009b\u202e>"`+"\n")
}
