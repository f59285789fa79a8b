import { useEffect, useState } from "react";
import { Router } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { Loading } from "../components/Loaded";
import { useLanguage } from "../i18n";
import { signIn, takeLink, type FailedLink } from "../session/link";
import { session } from "../session/session";
import { SignedIn } from "../session/SignedIn";
import { SignIn } from "../session/SignIn";
import { Layout } from "./Layout";

function useSignInLink() {
  const [state, setState] = useState<"none" | "pending" | FailedLink>("pending");
  useEffect(() => {
    const follow = () => {
      const link = takeLink();
      setState(link ? "pending" : "none");
      if (!link) return;
      signIn(link).then(
        () => setState("none"),
        (error: unknown) => setState({ link, error }),
      );
    };
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return state;
}

export function App() {
  const current = session.useValue();
  const link = useSignInLink();
  const language = useLanguage();
  useEffect(() => {
    document.documentElement.lang = language;
  }, [language]);

  if (link === "pending") return <Loading />;
  if (!current) return <SignIn failed={link === "none" ? undefined : link} />;
  return (
    <SignedIn key={current.token}>
      <Router hook={useHashLocation}>
        <Layout />
      </Router>
    </SignedIn>
  );
}
