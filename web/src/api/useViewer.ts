import { useMe } from "./team";

/** The actor that events record for whoever is signed in. */
export const useViewer = () => useMe().data?.actor ?? "owner";
