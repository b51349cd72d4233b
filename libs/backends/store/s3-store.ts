import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import {
  AbortMultipartUploadCommand,
  type BucketLocationConstraint,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  CreateBucketCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  type HeadObjectOutput,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { missingObject, shortObject, streamInReads } from "./ranges.ts";
import { S3Connection, type S3Options, s3ErrorName } from "./s3-connection.ts";
import type { Staged } from "./staged.ts";
import type { ByteRange, Store, StoredObject } from "./store.ts";

// S3 takes 10,000 parts, so the largest object is 78 GiB.
const PART_BYTES = 8 * 1024 * 1024;
const ABANDON_MS = 2_000;
/** Joining the parts may take minutes. Amazon sends white space meanwhile, and other servers send nothing. */
const COMPLETION_PATIENCE_MS = 15 * 60_000;

interface Upload {
  Bucket: string;
  Key: string;
  UploadId: string | undefined;
}

export class S3Store implements Store {
  readonly #s3: S3Connection;

  constructor(options: S3Options) {
    this.#s3 = new S3Connection(options);
  }

  async put(name: string, content: Uint8Array | Readable): Promise<void> {
    if (content instanceof Uint8Array) {
      // A try that was refused early may still be sending when the next has succeeded.
      const Body = Buffer.from(content);
      await this.#s3.call((client) => client.send(new PutObjectCommand({ ...this.#address(name), Body })));
      return;
    }
    const staged = await this.stage(name, content);
    try {
      await staged.commit();
    } catch (error) {
      await staged.abandon();
      throw error;
    }
  }

  /** Uploads an object, a part at a time, without letting readers see it yet. */
  async stage(name: string, content: AsyncIterable<Uint8Array>): Promise<Staged> {
    let upload: Upload | undefined;
    const Parts: CompletedPart[] = [];
    const mark = randomUUID();
    const abandon = async () => upload && this.#abandonUpload(upload);
    try {
      for await (const part of inParts(content)) {
        upload ??= await this.#beginUpload(name, mark);
        Parts.push(await this.#uploadPart(upload, Parts.length + 1, part));
      }
    } catch (error) {
      await abandon();
      throw error;
    }
    const completion = { ...this.#address(name), UploadId: upload?.UploadId, MultipartUpload: { Parts } };
    const commit = async () => {
      try {
        await this.#s3.call(
          (client) => client.send(new CompleteMultipartUploadCommand(completion)),
          COMPLETION_PATIENCE_MS,
        );
      } catch (error) {
        // The answer may be all that was lost, and a second try then hears that there is no such upload.
        const object = await this.#head(name).catch(() => undefined);
        if (object?.Metadata?.upload !== mark) throw error;
      }
    };
    return { commit, abandon };
  }

  readText(name: string): Promise<string | undefined> {
    return this.#s3.call(async (client) => {
      try {
        const { Body } = await client.send(new GetObjectCommand(this.#address(name)));
        return await Body?.transformToString();
      } catch (error) {
        if (s3ErrorName(error) === "NoSuchKey") return undefined;
        throw error;
      }
    });
  }

  async sizeOf(name: string): Promise<number | undefined> {
    return (await this.#head(name))?.ContentLength;
  }

  async read(name: string, range: ByteRange): Promise<Buffer> {
    // HTTP has no empty range.
    if (range.length === 0) return Buffer.alloc(0);
    const Range = `bytes=${range.offset}-${range.offset + range.length - 1}`;
    return this.#s3.call(async (client) => {
      try {
        const { Body, ContentRange } = await client.send(new GetObjectCommand({ ...this.#address(name), Range }));
        const bytes = Buffer.concat(await (Body as Readable).toArray());
        const isRange = ContentRange || (range.offset === 0 && bytes.length === range.length);
        if (!isRange) throw new Error("it does not serve byte ranges");
        if (bytes.length < range.length) throw shortObject(name, range);
        return bytes;
      } catch (error) {
        if (s3ErrorName(error) === "NoSuchKey") throw missingObject(name);
        if (s3ErrorName(error) === "InvalidRange") throw shortObject(name, range);
        throw error;
      }
    });
  }

  stream(name: string, range: ByteRange): Promise<Readable> {
    return streamInReads((part) => this.read(name, part), range);
  }

  async *list(): AsyncIterable<StoredObject> {
    const { bucket: Bucket, prefix: Prefix } = this.#s3;
    let ContinuationToken: string | undefined;
    do {
      const page = await this.#s3.call((client) =>
        client.send(new ListObjectsV2Command({ Bucket, Prefix, ContinuationToken })),
      );
      for (const { Key = "", Size = 0, LastModified = new Date() } of page.Contents ?? []) {
        yield { name: Key.slice(Prefix.length), size: Size, modifiedAt: LastModified };
      }
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken);
  }

  async delete(name: string): Promise<void> {
    await this.#s3.call((client) => client.send(new DeleteObjectCommand(this.#address(name))));
  }

  async check(): Promise<void> {
    const { bucket: Bucket, prefix: Prefix } = this.#s3;
    await this.#s3.call(async (client) => {
      // Unlike a HEAD, a listing says why it was refused, and is allowed to a key that is confined to the prefix.
      const probe = () => client.send(new ListObjectsV2Command({ Bucket, Prefix, MaxKeys: 1 }));
      try {
        await probe();
      } catch (error) {
        if (s3ErrorName(error) !== "NoSuchBucket") throw error;
        await this.#createBucket(client);
        await probe();
      }
    });
  }

  async close(): Promise<void> {
    this.#s3.close();
  }

  #address(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.#s3.bucket, Key: this.#s3.prefix + name };
  }

  #head(name: string): Promise<HeadObjectOutput | undefined> {
    return this.#s3.call(async (client) => {
      try {
        return await client.send(new HeadObjectCommand(this.#address(name)));
      } catch (error) {
        if (s3ErrorName(error) === "NotFound") return undefined;
        throw error;
      }
    });
  }

  async #createBucket(client: S3Client): Promise<void> {
    const [Bucket, region] = [this.#s3.bucket, await this.#s3.region()];
    // S3 refuses to be told its default region.
    const CreateBucketConfiguration =
      region === "us-east-1" ? undefined : { LocationConstraint: region as BucketLocationConstraint };
    try {
      await client.send(new CreateBucketCommand({ Bucket, CreateBucketConfiguration }));
    } catch (error) {
      // Another service was first.
      if (!s3ErrorName(error).startsWith("BucketAlready")) throw error;
    }
  }

  async #beginUpload(name: string, mark: string): Promise<Upload> {
    const address = this.#address(name);
    const { UploadId } = await this.#s3.call((client) =>
      client.send(new CreateMultipartUploadCommand({ ...address, Metadata: { upload: mark } })),
    );
    return { ...address, UploadId };
  }

  async #uploadPart(upload: Upload, PartNumber: number, Body: Buffer): Promise<CompletedPart> {
    const { ETag } = await this.#s3.call((client) =>
      client.send(new UploadPartCommand({ ...upload, PartNumber, Body })),
    );
    return { ETag, PartNumber };
  }

  /** Only frees space, so neither its failure nor a silent server may hold up the caller. */
  async #abandonUpload(upload: Upload): Promise<void> {
    const abortSignal = AbortSignal.timeout(ABANDON_MS);
    await this.#s3
      .call((client) => client.send(new AbortMultipartUploadCommand(upload), { abortSignal }))
      .catch(() => {});
  }
}

/** Parts of equal size but for the last, as some servers demand; at least one, as all do. */
async function* inParts(content: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  for await (let chunk of content) {
    while (heldBytes + chunk.length > PART_BYTES) {
      yield Buffer.concat([...held, chunk], PART_BYTES);
      chunk = chunk.subarray(PART_BYTES - heldBytes);
      held = [];
      heldBytes = 0;
    }
    held.push(chunk);
    heldBytes += chunk.length;
  }
  yield Buffer.concat(held);
}
