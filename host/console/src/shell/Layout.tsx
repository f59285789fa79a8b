import { AppShell, Box, Burger, Button, Group, NavLink, ScrollArea, Text } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { Compass } from "lucide-react";
import { Suspense, useEffect, useRef, useState } from "react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { Empty } from "../components/Empty";
import { Loading } from "../components/Loaded";
import { features, type Page } from "../features";
import { isAdministrator, useMe } from "../session/me";
import { Account } from "./Account";
import { Boundary } from "./Boundary";
import logo from "./logo.svg";
import { useMessages } from "./messages";

function Brand() {
  return (
    <Group gap="xs">
      <img src={logo} alt="" width={28} height={28} />
      <Text fw={650} size="lg">
        Mortise
      </Text>
    </Group>
  );
}

function PageLink({ href, icon: Icon, useLabel }: NonNullable<Page["link"]>) {
  const [location] = useLocation();
  const active = `${location}/`.startsWith(`${href}/`);
  return (
    <NavLink
      component={Link}
      href={href}
      label={useLabel()}
      leftSection={<Icon size={18} />}
      aria-current={active ? "page" : undefined}
      mb={2}
    />
  );
}

export function Layout() {
  const me = useMe();
  const t = useMessages();
  const [location] = useLocation();
  const [opened, setOpened] = useState(false);
  const main = useRef<HTMLElement>(null);
  const narrow = useMediaQuery("(max-width: 47.99em)", false, { getInitialValueInEffect: false });
  useEffect(() => {
    setOpened(false);
    // The link that was followed is gone, so the keyboard goes on from the new page rather than from the sidebar.
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [location]);

  const pages = features().flatMap(({ pages }) => pages.filter(({ isFor = isAdministrator }) => isFor(me)));
  const links = pages.flatMap((page) => page.link ?? []);
  return (
    <AppShell
      header={{ height: 52, collapsed: !narrow }}
      navbar={{ width: 224, breakpoint: "sm", collapsed: { mobile: !opened } }}
      padding={narrow ? "md" : "xl"}
      transitionDuration={0}
    >
      {narrow && (
        <AppShell.Header>
          <Group h="100%" px="md" justify="space-between">
            <Brand />
            <Burger
              size="sm"
              opened={opened}
              onClick={() => setOpened(!opened)}
              aria-label={t.menu}
              aria-expanded={opened}
            />
          </Group>
        </AppShell.Header>
      )}
      <AppShell.Navbar p="sm" inert={narrow && !opened}>
        <Box px="xs" pt="xs" pb="lg" visibleFrom="sm">
          <Brand />
        </Box>
        <AppShell.Section grow component={ScrollArea}>
          {links.map((link) => (
            <PageLink key={link.href} {...link} />
          ))}
          {features().map(({ Sidebar }, index) => Sidebar && <Sidebar key={index} />)}
        </AppShell.Section>
        <Account />
      </AppShell.Navbar>
      <AppShell.Main ref={main} tabIndex={-1}>
        <Box maw={1320} mx="auto">
          <Boundary place={location}>
            <Suspense fallback={<Loading />}>
              <Switch>
                {pages.map(({ path, Component }) => (
                  <Route key={path} path={path}>
                    <Component />
                  </Route>
                ))}
                <Route path="/">{links[0] && <Redirect to={links[0].href} replace />}</Route>
                <Route>
                  <Empty icon={Compass} title={t.notFound}>
                    <Button component={Link} href="/" variant="default">
                      {t.home}
                    </Button>
                  </Empty>
                </Route>
              </Switch>
            </Suspense>
          </Boundary>
        </Box>
      </AppShell.Main>
    </AppShell>
  );
}
