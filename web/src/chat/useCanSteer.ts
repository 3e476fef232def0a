import { useMay } from "../api/team";

export const useCanSteer = (subject: { workspace: string }) => useMay()("operator", subject.workspace);
