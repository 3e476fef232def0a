import { useReducer } from "react";
import { useStored } from "../../ui/useStored";

const isPossible = isSecureContext && "Notification" in window && "locks" in navigator;

/** On only once a person has asked for them here, and the browser allows them. */
export function useNotifications() {
  const [isWanted, setWanted] = useStored("notifications", false);
  const [, lookAgain] = useReducer((looks: number) => looks + 1, 0);
  const permission = isPossible ? Notification.permission : "impossible";
  const turnOn = async () => {
    setWanted(false);
    setWanted((await Notification.requestPermission()) === "granted");
    lookAgain();
  };
  return { permission, isOn: isWanted && permission === "granted", turnOn, turnOff: () => setWanted(false) };
}
