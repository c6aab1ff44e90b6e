package server

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"sync"
	"time"

	"tct/internal/diag"
)

const sessionLife = 365 * 24 * time.Hour

// sessions caches the cookies' hashes that the database is known to hold, and keeps those that it could not take.
type sessions struct{ known sync.Map }

type browserKey struct{}

// browserOf returns the id of the signed-in browser, or "" for a script.
func browserOf(r *http.Request) string {
	id, _ := r.Context().Value(browserKey{}).(string)
	return id
}

// guard stands before every route that is not public.
func (s *Server) guard(next http.Handler) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if err := s.Access.checkSite(r); err != nil {
			return err
		}
		if r.ContentLength > s.BodyBytes {
			return &http.MaxBytesError{Limit: s.BodyBytes}
		}
		r.Body = http.MaxBytesReader(w, r.Body, s.BodyBytes)
		if s.Access.hasBearer(r) {
			next.ServeHTTP(w, r)
			return nil
		}
		browser, err := s.browser(r)
		switch {
		case err != nil:
			return err
		case browser != "":
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), browserKey{}, browser)))
			return nil
		case r.Method == http.MethodGet && r.URL.Path == "/" && s.Access.isToken(r.URL.Query().Get("token")):
			return s.signIn(w, r)
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		if r.URL.Query().Has("token") || r.Header.Get("Authorization") != "" {
			return refuse(http.StatusUnauthorized, "unauthorized", diag.T(
				"That token is not this server's. Use the one that tct printed when it last started.",
				"该令牌不属于此服务。请使用 tct 最近一次启动时打印的令牌。"))
		}
		return refuse(http.StatusUnauthorized, "unauthorized", diag.T(
			"Open the URL that tct printed when it started, or send its token as Authorization: Bearer TOKEN.",
			"请打开 tct 启动时打印的网址，或通过 Authorization: Bearer TOKEN 发送令牌。"))
	})
}

// sessionHash ties a cookie to the given token, so that changing the token signs everyone out.
func (s *Server) sessionHash(cookie string) []byte {
	mac := hmac.New(sha256.New, []byte(cookie))
	mac.Write([]byte(s.Access.givenToken))
	return mac.Sum(nil)
}

func (s *Server) browser(r *http.Request) (string, error) {
	for _, cookie := range r.CookiesNamed(s.Access.cookieName) {
		hash := s.sessionHash(cookie.Value)
		if _, known := s.sessions.known.Load(string(hash)); !known {
			stored, err := s.DB.HasSession(r.Context(), hash)
			if err != nil {
				return "", err
			}
			if !stored {
				continue
			}
			s.sessions.known.Store(string(hash), true)
		}
		return hex.EncodeToString(hash[:8]), nil
	}
	return "", nil
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) error {
	value := rand.Text()
	hash := s.sessionHash(value)
	// A full disk must not lock out the people who come to look into it.
	if err := s.DB.AddSession(r.Context(), hash); err != nil {
		s.Log.Warn("a sign-in could not be stored, and lasts only until the server stops", "error", err)
		s.sessions.known.Store(string(hash), true)
	}
	// Lax, since a link in a chat or a terminal must arrive signed in. No GET changes anything.
	http.SetCookie(w, &http.Cookie{
		Name: s.Access.cookieName, Value: value, Path: s.Access.prefix() + "/", MaxAge: int(sessionLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.Access.home.Scheme == "https",
	})
	s.redirect(w, r, "/tools")
	return nil
}

func (s *Server) redirect(w http.ResponseWriter, r *http.Request, path string) {
	http.Redirect(w, r, s.Access.prefix()+path, http.StatusSeeOther)
}
