import logo from "../../../../icons/darner.svg";
import { ActionButton } from "../../actions/ActionButton";
import { AddRepositoryForm } from "./AddRepository";
import { useIsMakingSample } from "./sample";

export function Welcome() {
  return (
    <div className="welcome">
      <img src={logo} alt="" width={64} height={64} />
      <div>
        <h1>Failing build in, proven patch out</h1>
        <p className="soft">
          Darner runs your tests in a sandbox, searches for a fix and shows you the evidence. Your
          checkout stays as it is until you accept a patch.
        </p>
      </div>
      <AddRepositoryForm />
      <div className="welcome-sample">
        <p>
          Nothing broken at hand?
          <br />
          <span className="soft">
            Watch a small project being repaired, with no key or network.
          </span>
        </p>
        <ActionButton action="trySample" busy={useIsMakingSample()} />
      </div>
    </div>
  );
}
