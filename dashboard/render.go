package dashboard

import (
	"bytes"
	"context"
	"embed"
	"html/template"
	"net/http"
	"sync"
)

//go:embed templates
var templateFiles embed.FS

// Parsing at once would slow the start of every program that links this package.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(formats).ParseFS(templateFiles, "templates/*.html"))
})

// serveView shows what load returns in the template of the given name.
func serveView[Page any](s *site, name string, load func(context.Context, *visit) (Page, error)) http.Handler {
	return s.handle(name, func(ctx context.Context, w http.ResponseWriter, v *visit) error {
		if err := v.begin(ctx); err != nil {
			return err
		}
		page, err := load(ctx, v)
		if err != nil {
			return err
		}
		render(w, http.StatusOK, name, page)
		return nil
	})
}

// render sends a whole page or none of it.
func render[Page any](w http.ResponseWriter, status int, name string, page Page) {
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name+".html", page); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // It fails only if the visitor has left.
}

//go:embed static
var staticFiles embed.FS

func serveStatic(w http.ResponseWriter, r *http.Request) {
	// Short, so that an upgrade shows soon.
	w.Header().Set("Cache-Control", "private, max-age=300")
	http.ServeFileFS(w, r, staticFiles, "static/"+r.PathValue("file"))
}
