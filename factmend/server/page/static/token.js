// The token, which is asked for when the server wants one and is kept for this tab only.

const KEY = "factmend-token";
const dialog = document.getElementById("token-dialog");
const input = document.getElementById("token");
let asking = null;

export const token = () => sessionStorage.getItem(KEY);
export const forgetToken = () => sessionStorage.removeItem(KEY);

/** Whether one was given. Requests that are refused together share one prompt. */
export function askForToken({ wasRefused = false } = {}) {
  asking ??= new Promise((resolve) => {
    document.getElementById("token-refused").hidden = !wasRefused;
    dialog.returnValue = "";
    dialog.onclose = () => {
      if (dialog.returnValue) sessionStorage.setItem(KEY, input.value.trim());
      input.value = "";
      asking = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return asking;
}
