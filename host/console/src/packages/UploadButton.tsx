import { Button, Checkbox, FileInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { ApiError } from "../api/client";
import { Loading } from "../components/Loaded";
import { Problem } from "../components/Problem";
import { ActionDialog } from "../forms/ActionDialog";
import { useMessages as useFormMessages } from "../forms/messages";
import { useManages } from "../session/me";
import { isUntrusted, upload } from "./installation";
import { useMessages } from "./messages";
import { Review } from "./Review";

function UploadDialog({ onClose }: { onClose: () => void }) {
  const [t, { chooseFile }] = [useMessages(), useFormMessages()];
  const [, navigate] = useLocation();
  const [file, setFile] = useState<File | null>(null);
  const [changePublisher, setChangePublisher] = useState(false);
  const review = useMutation({
    mutationFn: async (chosen: { file: File; changePublisher: boolean }) => {
      // A copy, so that what is installed is what was reviewed, whatever happens to the file meanwhile.
      const bytes = new Blob([await chosen.file.arrayBuffer()]);
      return { bytes, found: await upload(bytes, { dryRun: true, changePublisher: chosen.changePublisher }) };
    },
    gcTime: 0,
  });
  const choose = (chosen: File | null, handOver: boolean) => {
    setFile(chosen);
    setChangePublisher(handOver);
    if (chosen) review.mutate({ file: chosen, changePublisher: handOver });
    else review.reset();
  };
  const install = async () => {
    if (!review.data) return;
    const { bytes, found } = review.data;
    await upload(bytes, { approve: found.needsApproval, changePublisher });
    navigate(`/plugins/${found.id}`);
  };
  const { error } = review;
  const mayHandOver = error instanceof ApiError && error.status === 409 && error.message.includes("--change-publisher");
  return (
    <ActionDialog
      title={t.upload}
      submitLabel={review.data?.found.needsApproval ? t.approveAndInstall : t.install}
      incomplete={!review.data || isUntrusted(review.data.found)}
      action={install}
      onClose={onClose}
    >
      <FileInput
        label={t.file}
        description={t.fileHint}
        placeholder={chooseFile}
        data-autofocus
        value={file}
        onChange={(chosen) => choose(chosen, false)}
      />
      <Problem error={error} />
      {(mayHandOver || changePublisher) && (
        <Checkbox label={t.handOver} checked={changePublisher} onChange={() => choose(file, !changePublisher)} />
      )}
      {review.isPending && <Loading />}
      {review.data && <Review review={review.data.found} />}
    </ActionDialog>
  );
}

export function UploadButton({ variant = "default" }: { variant?: string }) {
  const t = useMessages();
  const [uploading, dialog] = useDisclosure();
  if (!useManages()) return null;
  return (
    <>
      <Button variant={variant} leftSection={<Upload size={16} />} onClick={dialog.open}>
        {t.upload}
      </Button>
      {uploading && <UploadDialog onClose={dialog.close} />}
    </>
  );
}
