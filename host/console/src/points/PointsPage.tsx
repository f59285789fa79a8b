import { Stack, Text, Title } from "@mantine/core";
import { Waypoints } from "lucide-react";
import { api, type Schema } from "../api/client";
import { Empty } from "../components/Empty";
import { Loaded, Loading } from "../components/Loaded";
import { PageHeader } from "../components/PageHeader";
import { Problem } from "../components/Problem";
import { Pager } from "../lists/Pager";
import { usePaged } from "../lists/usePaged";
import { Diagram } from "./Diagram";
import { useMessages } from "./messages";

const PAGE_SIZE = 8;

function useContributions(state: Schema["ContributionState"], point?: string) {
  const paged = usePaged(["contributions", state, point], PAGE_SIZE, (paging) =>
    api.GET("/api/v1/contributions", { params: { query: { state, point, ...paging } } }),
  );
  return { paged, items: paged.query.data?.items.map((item) => ({ ...item, state })) ?? [] };
}

function OpenPoint({ point }: { point: Schema["Point"] }) {
  const refused = useContributions("refused", point.id);
  const accepted = useContributions("accepted", point.id);
  if (accepted.paged.query.isPending) return <Loading />;
  return (
    <Diagram id={point.id} point={point} contributions={[...refused.items, ...accepted.items]}>
      <Stack gap="xs">
        <Problem error={refused.paged.query.error ?? accepted.paged.query.error} />
        <Pager paged={refused.paged} />
        <Pager paged={accepted.paged} />
      </Stack>
    </Diagram>
  );
}

function Dormant() {
  const t = useMessages();
  const { paged, items } = useContributions("dormant");
  if (!items.length) return null;
  return (
    <Stack mt="xl">
      <div>
        <Title order={2}>{t.states.dormant}</Title>
        <Text size="sm" c="dimmed">
          {t.dormantHint}
        </Text>
      </div>
      {[...Map.groupBy(items, (item) => item.point)].map(([id, contributions]) => (
        <Diagram key={id} id={id} contributions={contributions} />
      ))}
      <Pager paged={paged} />
    </Stack>
  );
}

export function PointsPage() {
  const t = useMessages();
  const paged = usePaged(["points"], PAGE_SIZE, (query) => api.GET("/api/v1/points", { params: { query } }));
  return (
    <>
      <PageHeader title={t.points} description={t.intro} />
      <Stack>
        <Loaded query={paged.query}>
          {({ items }) =>
            items.length ? (
              items.map((point) => <OpenPoint key={point.id} point={point} />)
            ) : (
              <Empty icon={Waypoints} title={t.noPoints} hint={t.noPointsHint} />
            )
          }
        </Loaded>
        <Pager paged={paged} />
      </Stack>
      <Dormant />
    </>
  );
}
