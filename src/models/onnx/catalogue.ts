import type { Family } from "./families.js";
import type { Files } from "./manifest.js";

export interface Listed {
  readonly name: string;
  readonly family: Family;
  readonly licence: string;
  readonly repo: string;
  readonly revision: string;
  readonly files: Files;
}

const file = (bytes: number, sha256: string): Files[string] => ({ bytes, sha256 });

/** The weights that Pawl has been compared with PyTorch on. */
export const CATALOGUE: readonly Listed[] = [
  {
    name: "dinov2-small",
    family: "dinov2",
    licence: "Apache-2.0",
    repo: "facebook/dinov2-small",
    revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files: {
      "config.json": file(547, "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d"),
      "model.safetensors": file(88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"),
      "preprocessor_config.json": file(436, "14e780d86fa1861f8751f868d7f45425b5feb55c38ca26f152ca5097ab30f828"),
    },
  },
  {
    name: "siglip-base-patch16-224",
    family: "siglip",
    licence: "Apache-2.0",
    repo: "google/siglip-base-patch16-224",
    revision: "0d9e47d1c07d90d5dd8cb58f1e2c23cd79b6fdfb",
    files: {
      "config.json": file(432, "cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688"),
      "model.safetensors": file(812_672_320, "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"),
      "preprocessor_config.json": file(368, "d11ccb80f15d358a11bdb070e92e2d889005874b7db15823d5f10d9b2533b14a"),
      "spiece.model": file(798_330, "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec"),
      "tokenizer.json": file(2_399_357, "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920"),
      "tokenizer_config.json": file(711, "d6423dae508cc3a129d22ea443841c111832a1a73125b8f25ea8736951698bcb"),
    },
  },
  {
    name: "detr-resnet-50",
    family: "detr",
    licence: "Apache-2.0",
    repo: "facebook/detr-resnet-50",
    revision: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    files: {
      "config.json": file(4_592, "e7bcf3992363f27717a863f14b193140ad2e41d4338ee012730e58a92cae17e6"),
      "model.safetensors": file(166_587_896, "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"),
      "preprocessor_config.json": file(290, "0673fea2a6d3cf92cdbab3c7426c0ecdf8a4729a2a4d5199033dcd66a2b8759b"),
    },
  },
  {
    name: "sam-vit-base",
    family: "sam",
    licence: "Apache-2.0",
    repo: "facebook/sam-vit-base",
    revision: "70c1a07f894ebb5b307fd9eaaee97b9dfc16068f",
    files: {
      "config.json": file(6_566, "5ebd0d8643b486f3a716bf17c2a15531eb818b2b96ff0c6c5dcc88fa015161af"),
      "model.safetensors": file(374_979_480, "892c410e496344e527255ccdcb2cb7244a609acb5389c7c4fdba1288f861c579"),
      "preprocessor_config.json": file(466, "225545a743c654e3c495ec6f545a0eaba57c8ba3fbbd8483b3cb1c0fc58db517"),
    },
  },
];
