export const useViewer = () => "owner";
